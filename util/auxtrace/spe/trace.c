// SPDX-License-Identifier: GPL-2.0-only
/* Finding a recording's SPE buffers, and the side-band records that explain them. */
#include "arch/arm64/spe/info.h"
#include "util/data/walk.h"
#include "util/auxtrace/spe/reader.h"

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
	u64 newest;
};

static void find_event(struct pl_spe_trace *trace, const struct pl_evlist *evlist, u64 pmu_type)
{
	pl_vec_for_each(event, &evlist->events) {
		if (!trace->base.event && (*event)->attr.type == pmu_type)
			trace->base.event = *event;
		trace->base.is_timed |= !!((*event)->attr.sample_type & PERF_SAMPLE_TIME);
	}
}

static int note_info(struct indexer *indexer, const struct pl_auxtrace_info *body, u64 offset,
		     struct pl_diag *diag)
{
	const struct pl_header *header = &indexer->rec->header;
	const char *cpuid = pl_header_string(header, HEADER_CPUID), *fault;
	struct pl_spe_cpu listed = {};
	struct pl_spe_info info;

	if (body->type != PERF_AUXTRACE_ARM_SPE)
		return 0;
	fault = pl_spe_info_parse(&info, body->priv);
	if (fault)
		return pl_recording_fail(indexer->rec, offset, diag, "%s", fault);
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

int pl_spe_trace_index(struct pl_spe_trace *trace, struct pl_diag *diag)
{
	const struct pl_recording *rec = trace->base.timeline->rec;
	struct indexer indexer = {
		.trace = trace, .rec = rec, .cpus = PL_TABLE(struct cpu, number),
	};
	struct pl_record record;
	PL_SCOPED_WALK(walk);
	int err = 0;

	pl_walk_start(&walk, rec->flat, rec->start, rec->end, rec->header.swap);
	while (!err && (err = pl_walk_next(&walk, &record, diag)) > 0)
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
