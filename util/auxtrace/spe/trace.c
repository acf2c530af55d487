// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe/info.h"
#include "util/auxtrace/spe/probe.h"
#include "util/auxtrace/spe/snapshot.h"
#include "util/data/walk.h"

#define PMU_NAME	"arm_spe"
/* How much of a trace without a description is tried as SPE. */
#define SNIFFED_SIZE	1024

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
	bool has_switches;
	u64 newest;
};

static const struct pl_event *find_event(const struct pl_recording *rec, u64 pmu_type)
{
	pl_vec_for_each(event, &rec->header.evlist.events) {
		if ((*event)->attr.type == pmu_type)
			return *event;
	}
	return NULL;
}

static const struct pl_event *find_event_by_name(const struct pl_recording *rec)
{
	pl_vec_for_each(event, &rec->header.evlist.events) {
		if ((*event)->name && pl_starts_with((*event)->name, PMU_NAME))
			return *event;
	}
	return NULL;
}

static bool decodes_as_spe(const struct pl_recording *rec, const struct pl_landmark *landmark)
{
	u64 size = min(landmark->size - landmark->record_size, (u64)SNIFFED_SIZE), decoded = 0;
	struct pl_spe_decoder decoder;
	struct pl_spe_record record;
	struct pl_diag ignored = {};
	u8 bytes[SNIFFED_SIZE];

	if (pl_file_read(rec->flat, bytes, size, landmark->offset + landmark->record_size,
			 &ignored))
		return false;
	decoder = pl_spe_decoder_over(bytes, size, 0, false);
	while (pl_spe_decode(&decoder, &record))
		decoded += record.size;
	return decoded > size / 4;
}

bool pl_spe_trace_is_in(const struct pl_recording *rec)
{
	if (rec->aux_type)
		return rec->aux_type == PERF_AUXTRACE_ARM_SPE;
	/* Older versions of OpenHarmony's hiperf write no AUXTRACE_INFO, and may name no event. */
	pl_vec_for_each(landmark, &rec->landmarks) {
		if (landmark->type == PERF_RECORD_AUXTRACE)
			return find_event_by_name(rec) || decodes_as_spe(rec, landmark);
	}
	return false;
}

static int note_info(struct indexer *indexer, const struct pl_auxtrace_info *body, u64 offset,
		     struct pl_diag *diag)
{
	struct pl_spe_cpu listed = {};
	struct pl_spe_info info;
	const char *fault;

	if (body->type != PERF_AUXTRACE_ARM_SPE)
		return 0;
	fault = pl_spe_info_parse(&info, body->priv);
	if (fault)
		return pl_recording_fail(indexer->rec, offset, diag, "%s", fault);
	indexer->trace->base.event = find_event(indexer->rec, info.pmu_type) ?:
				     indexer->trace->base.event;
	for (bool is_first = true; pl_spe_info_next_cpu(&info, &listed); is_first = false) {
		s32 number = listed.number;
		struct cpu *cpu = pl_table_add(&indexer->cpus, &number);

		if (!cpu)
			return -ENOMEM;
		cpu->core = pl_spe_core_find(listed.midr, listed.event_filter);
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

static int note_handover(struct pl_spe_trace *trace, const struct pl_body *body, u64 offset)
{
	const struct pl_aux *aux = &body->aux;
	struct pl_spe_mark mark = {
		.owner = body->id.cpu, .pid = body->id.pid, .tid = body->id.tid,
		.key = aux->offset, .size = aux->size, .time = body->id.time, .offset = offset,
	};

	/* The offset is that of the stretch's start, but in a snapshot's ring that of its end. */
	if (aux->flags & PERF_AUX_FLAG_OVERWRITE)
		trace->is_snapshot = true;
	else
		mark.key += aux->size;
	trace->nr_truncated += !!(aux->flags & PERF_AUX_FLAG_TRUNCATED);
	trace->nr_partial += !!(aux->flags & PERF_AUX_FLAG_PARTIAL);
	trace->nr_collided += !!(aux->flags & PERF_AUX_FLAG_COLLISION);
	return aux->size ? pl_vec_push(&trace->handovers, mark) : 0;
}

static int note_switch(struct indexer *indexer, const struct pl_body *body, u64 offset)
{
	struct pl_spe_marks *switches = &indexer->trace->switches;
	bool is_out = body->type != PERF_RECORD_ITRACE_START &&
		      (body->misc & PERF_RECORD_MISC_SWITCH_OUT);
	const struct pl_sample_id *id = &body->id;
	struct pl_spe_mark mark = {
		.owner = id->cpu, .pid = id->pid, .tid = id->tid, .offset = offset,
	};
	struct cpu *cpu;

	if (id->cpu < 0 || !id->time)
		return 0;
	indexer->has_switches |= body->type != PERF_RECORD_ITRACE_START;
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
		return note_buffer(indexer, record, &body.auxtrace);
	case PERF_RECORD_AUX:
		return note_handover(indexer->trace, &body, record->offset);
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

	if (a->owner != b->owner)
		return cmp_int(a->owner, b->owner);
	return cmp_int(a->key, b->key) ?: cmp_int(a->offset, b->offset);
}

/* hiperf writes a TIME_CONV whose fields are placeholders, for a counter of two million GHz. */
static bool converts_time(const struct pl_time_conv *conv)
{
	return conv->mult && conv->shift < 64 && conv->mult >= BIT_ULL(conv->shift) / 100;
}

/* What holds unless an AUXTRACE_INFO record says more. */
static void start_index(struct indexer *indexer)
{
	const struct pl_recording *rec = indexer->rec;
	const char *cpuid = rec->header.env.cpuid;
	struct pl_spe_trace *trace = indexer->trace;

	trace->base.event = find_event_by_name(rec);
	pl_vec_for_each(event, &rec->header.evlist.events) {
		trace->base.is_timed |= !!((*event)->attr.sample_type & PERF_SAMPLE_TIME);
		indexer->has_switches |= pl_attr_has(&(*event)->attr, PL_ATTR_CONTEXT_SWITCH);
	}
	if (cpuid)
		indexer->common_core = pl_spe_core_find(strtoull(cpuid, NULL, 16), 0);
	if (converts_time(&trace->base.timeline->time_conv))
		trace->time_conv = trace->base.timeline->time_conv;
}

/*
 * ITRACE_START names only the first task that an event meets; under -a that is perf itself. Without
 * switch records it can be trusted only if no other task was traced.
 */
static bool traced_one_task(const struct pl_spe_trace *trace)
{
	s32 tid = trace->buffers.at[0].tid;

	pl_vec_for_each(mark, &trace->switches) {
		if (mark->tid != tid)
			return false;
	}
	pl_vec_for_each(mark, &trace->handovers) {
		if (mark->tid != tid)
			return false;
	}
	return true;
}

int pl_spe_trace_index(struct pl_spe_trace *trace, struct pl_diag *diag)
{
	const struct pl_recording *rec = trace->base.timeline->rec;
	struct indexer indexer = {
		.trace = trace, .rec = rec, .cpus = PL_TABLE(struct cpu, number),
	};
	struct pl_record record;
	PL_SCOPED_WALK(walk);
	int err = 0;

	start_index(&indexer);
	pl_walk_start(&walk, rec->flat, rec->start, rec->end, rec->header.swap);
	while (!err && (err = pl_walk_next(&walk, &record, diag)) > 0)
		err = note_record(&indexer, &record, diag);
	pl_table_free(&indexer.cpus);
	if (err || !trace->buffers.nr)
		return err;

	if (trace->buffers.at[0].cpu < 0) {
		pl_vec_for_each(handover, &trace->handovers)
			handover->owner = handover->tid;
	}
	if (!indexer.has_switches && !traced_one_task(trace))
		trace->switches.nr = 0;
	if (trace->is_snapshot)
		pl_spe_unroll_ring(trace);
	pl_vec_sort(&trace->switches, compare_marks);
	pl_vec_sort(&trace->handovers, compare_marks);
	err = pl_spe_drop_overlaps(trace, diag);
	return err ?: pl_spe_probe(trace, diag);
}
