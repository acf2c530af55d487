// SPDX-License-Identifier: GPL-2.0-only
/* Finding a recording's SPE buffers, and the side-band records that explain them. */
#include "arch/arm64/spe/info.h"
#include "util/base/warnings.h"
#include "util/data/walk.h"
#include "util/auxtrace/spe/reader.h"

enum {
	PERF_AUX_FLAG_TRUNCATED	= 1,
	PERF_AUX_FLAG_PARTIAL	= 4,
	PERF_AUX_FLAG_COLLISION	= 8,
};

struct cpu {
	s32 number;
	bool has_switched;
	const struct pl_spe_core *core;
};

struct indexer {
	struct pl_spe_trace *trace;
	const struct pl_recording *rec;
	struct pl_table cpus;
	const struct pl_spe_core *common_core;	/* of a CPU that is not listed, or not known */
	bool is_foreign;			/* the AUX data is not SPE */
	u64 newest;
};

static void find_event(struct pl_spe_trace *trace, const struct pl_evlist *evlist, u64 pmu_type)
{
	pl_vec_for_each(event, &evlist->events) {
		if (!trace->event && (*event)->attr.type == pmu_type)
			trace->event = *event;
		trace->is_timed |= !!((*event)->attr.sample_type & PERF_SAMPLE_TIME);
	}
}

static int note_info(struct indexer *indexer, const struct pl_auxtrace_info *body, u64 offset,
		     struct pl_diag *diag)
{
	const struct pl_header *header = &indexer->rec->header;
	const char *cpuid = pl_header_string(header, HEADER_CPUID), *fault;
	struct pl_spe_cpu listed = {};
	struct pl_spe_info info;

	indexer->is_foreign = body->type != PERF_AUXTRACE_ARM_SPE;
	if (indexer->is_foreign)
		return 0;
	fault = pl_spe_info_parse(&info, body->priv);
	if (fault)
		return pl_recording_fail(indexer->rec, offset, diag, "%s", fault);
	indexer->trace->is_present = true;
	find_event(indexer->trace, &header->evlist, info.pmu_type);

	indexer->common_core = cpuid ? pl_spe_core_find(strtoull(cpuid, NULL, 16)) : NULL;
	for (bool is_first = true; pl_spe_info_next_cpu(&info, &listed); is_first = false) {
		s32 number = listed.number;
		struct cpu *cpu = pl_table_add(&indexer->cpus, &number);

		if (!cpu)
			return -ENOMEM;
		cpu->core = pl_spe_core_find(listed.midr);
		if (is_first)
			indexer->common_core = cpu->core;
		else if (cpu->core != indexer->common_core)
			indexer->common_core = NULL;
	}
	return 0;
}

static int note_buffer(struct indexer *indexer, const struct pl_record *record,
		       const struct pl_auxtrace *body)
{
	const struct cpu *cpu = pl_table_find(&indexer->cpus, &body->cpu);
	struct pl_spe_buffer buffer = {
		.offset = record->offset + record->size,
		.size = record->payload_size,
		.record_offset = record->offset,
		.position = body->offset,
		.time = indexer->newest,
		.queue = body->idx,
		.cpu = body->cpu,
		.tid = body->tid,
		.core = cpu && cpu->core ? cpu->core : indexer->common_core,
	};

	return buffer.size ? pl_vec_push(&indexer->trace->buffers, buffer) : 0;
}

static int note_stretch(struct pl_spe_trace *trace, const struct pl_body *body, u64 offset)
{
	const struct pl_aux *aux = &body->aux;
	struct pl_spe_mark mark = {
		.owner = body->id.cpu, .pid = body->id.pid, .tid = body->id.tid,
		.key = aux->offset + aux->size, .time = body->id.time, .offset = offset,
	};

	trace->nr_truncated += !!(aux->flags & PERF_AUX_FLAG_TRUNCATED);
	trace->nr_partial += !!(aux->flags & PERF_AUX_FLAG_PARTIAL);
	trace->nr_collided += !!(aux->flags & PERF_AUX_FLAG_COLLISION);
	return aux->size ? pl_vec_push(&trace->stretches, mark) : 0;
}

static int note_switch(struct indexer *indexer, const struct pl_body *body, u64 offset)
{
	struct pl_spe_marks *switches = &indexer->trace->switches;
	bool is_out = body->type != PERF_RECORD_ITRACE_START &&
		      (body->misc & PERF_RECORD_MISC_SWITCH_OUT);
	const struct pl_sample_id *id = &body->id;
	struct pl_spe_mark mark = { id->cpu, id->pid, id->tid, .offset = offset };
	struct cpu *cpu;

	if (id->cpu < 0 || !id->time)
		return 0;
	cpu = pl_table_add(&indexer->cpus, &id->cpu);
	if (!cpu)
		return -ENOMEM;
	/* The first task to leave a CPU has had it from the start. */
	if (!cpu->has_switched && is_out && pl_vec_push(switches, mark))
		return -ENOMEM;
	cpu->has_switched = true;

	/* A record of a single task does not name the next, which is then not traced either. */
	if (is_out && body->type == PERF_RECORD_SWITCH)
		return 0;
	if (is_out || body->type == PERF_RECORD_ITRACE_START) {
		mark.pid = body->thread.pid;
		mark.tid = body->thread.tid;
	}
	mark.key = id->time;
	return pl_vec_push(switches, mark);
}

static int note_record(struct indexer *indexer, const struct pl_record *record,
		       struct pl_diag *diag)
{
	struct pl_body body;
	int err;

	if (record->type == PERF_RECORD_TIME_CONV) {
		indexer->trace->time_conv_offset = record->offset;
		indexer->trace->time_conv_size = record->size;
	}
	if (record->type == PERF_RECORD_SAMPLE ||
	    (record->type >= PERF_RECORD_USER_TYPE_START &&
	     record->type != PERF_RECORD_AUXTRACE_INFO && record->type != PERF_RECORD_AUXTRACE))
		return 0;
	err = pl_recording_body(indexer->rec, record, NULL, &body, diag);
	if (err)
		return err;
	if (record->type < PERF_RECORD_USER_TYPE_START && body.id.time != UINT64_MAX)
		indexer->newest = max(indexer->newest, body.id.time);

	switch (record->type) {
	case PERF_RECORD_AUXTRACE_INFO:
		return note_info(indexer, &body.auxtrace_info, record->offset, diag);
	case PERF_RECORD_AUXTRACE:
		if (!indexer->trace->is_present)
			return 0;
		return note_buffer(indexer, record, &body.auxtrace);
	case PERF_RECORD_AUX:
		return note_stretch(indexer->trace, &body, record->offset);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_ITRACE_START:
		return note_switch(indexer, &body, record->offset);
	default:
		return 0;
	}
}

static int compare_marks(const void *left, const void *right)
{
	const struct pl_spe_mark *a = left, *b = right;

	return cmp_int(a->owner, b->owner) ?: cmp_int(a->key, b->key) ?:
	       cmp_int(a->offset, b->offset);
}

static bool has_aux_data(const struct pl_recording *rec)
{
	pl_vec_for_each(landmark, &rec->landmarks) {
		if (landmark->type == PERF_RECORD_AUXTRACE)
			return true;
	}
	return pl_header_has(&rec->header, HEADER_AUXTRACE);
}

int pl_spe_trace_open(struct pl_spe_trace *trace, const struct pl_timeline *timeline,
		      struct pl_diag *diag)
{
	const struct pl_recording *rec = timeline->rec;
	struct indexer indexer = { trace, rec, PL_TABLE(struct cpu, number) };
	struct pl_record record;
	PL_SCOPED_WALK(walk);
	int err = 0;

	*trace = (struct pl_spe_trace){ .file = rec->flat, .timeline = timeline };
	if (!has_aux_data(rec))
		return 0;
	pl_walk_start(&walk, rec->flat, rec->start, rec->end, rec->header.swap);
	while (!err && !indexer.is_foreign && (err = pl_walk_next(&walk, &record, diag)) > 0)
		err = note_record(&indexer, &record, diag);
	pl_table_free(&indexer.cpus);
	if (err || !trace->buffers.nr)
		return err;

	if (trace->buffers.at[0].cpu < 0) {
		pl_vec_for_each(stretch, &trace->stretches)
			stretch->owner = stretch->tid;
	}
	pl_vec_sort(&trace->switches, compare_marks);
	pl_vec_sort(&trace->stretches, compare_marks);
	return pl_spe_measure_skew(trace, diag);
}

int pl_spe_trace_open_raw(struct pl_spe_trace *trace, const struct pl_file *file, u64 midr,
			  struct pl_diag *diag)
{
	struct pl_spe_buffer buffer = {
		.size = file->size, .cpu = -1, .tid = -1, .core = pl_spe_core_find(midr),
	};
	char magic[9] = {};
	int err = pl_file_read(file, magic, min(file->size, sizeof(magic) - 1), 0, diag);

	*trace = (struct pl_spe_trace){ .file = file, .is_present = true };
	if (err)
		return err;
	/* Its buffers would decode, as damage and nameless records. */
	if (!strcmp(magic, "PERFILE2") || !strcmp(magic, "2ELIFREP"))
		return pl_fail_refused(diag,
				       "%s: is a recording, not a bare SPE buffer; give it with -i",
				       file->path);
	return buffer.size ? pl_vec_push(&trace->buffers, buffer) : 0;
}

void pl_spe_trace_free(struct pl_spe_trace *trace)
{
	pl_vec_free(&trace->buffers);
	pl_vec_free(&trace->switches);
	pl_vec_free(&trace->stretches);
}

static void warn_of_flag(const char *path, u64 count, const char *what, struct pl_diag *diag)
{
	if (count)
		pl_warn(diag, PL_WARN_SPE_FLAGGED,
			"%s: the kernel flagged %" PRIu64 " stretch%s of the SPE trace %s", path,
			count, count == 1 ? "" : "es", what);
}

void pl_spe_trace_warn(const struct pl_spe_trace *trace, struct pl_diag *diag)
{
	const struct pl_spe_counts *counts = &trace->counts;
	const struct pl_timeline *timeline = trace->timeline;
	const char *path = timeline ? timeline->rec->file.path : trace->file->path;

	if (!trace->is_present)
		return;
	if (counts->damaged)
		pl_warn(diag, PL_WARN_SPE_DAMAGED,
			"%s: offset %#" PRIx64 ": left out %" PRIu64 " incomplete or damaged SPE record%s, from this buffer on%s",
			path, counts->first_damage, counts->damaged, pl_plural(counts->damaged),
			timeline ? "; report -D shows the packets" : "; -D shows the packets");
	warn_of_flag(path, trace->nr_truncated,
		     "as truncated, so records were lost; record with a larger AUX buffer (-m ,SIZE) or a longer period (-c)",
		     diag);
	warn_of_flag(path, trace->nr_partial,
		     "as ending in a partial record; record with a larger AUX buffer (-m ,SIZE)",
		     diag);
	warn_of_flag(path, trace->nr_collided,
		     "for collisions, so slow operations hid others; record with a longer period (-c)",
		     diag);
	if (!timeline)
		return;
	if (counts->without_time && trace->is_timed)
		pl_warn(diag, PL_WARN_SPE_NO_TIME,
			"%s: %" PRIu64 " SPE record%s without a time took that of the buffer; record with arm_spe/ts_enable=1/",
			path, counts->without_time, pl_plural(counts->without_time));
	if (counts->without_thread)
		pl_warn(diag, PL_WARN_SPE_NO_THREAD,
			"%s: no context packet or switch record gives the thread of %" PRIu64 " SPE record%s, which may be misplaced; record as root on a kernel with CONFIG_PID_IN_CONTEXTIDR, or with --switch-events",
			path, counts->without_thread, pl_plural(counts->without_thread));
	if (trace->skew)
		pl_note(diag, "%s: SPE times were moved by %+.6f s, onto the clock that -k chose",
			path, trace->skew / 1e9);
}
