/* SPDX-License-Identifier: GPL-2.0-only */
/* The index of an SPE trace: its buffers, and the side-band records that explain them. */
#ifndef PL_AUXTRACE_SPE_TRACE_H
#define PL_AUXTRACE_SPE_TRACE_H

#include "util/auxtrace/drift.h"
#include "util/auxtrace/spe/spe.h"

/* The payload of an AUXTRACE record. */
struct pl_spe_buffer {
	u64 offset, size;
	u64 record_offset;
	u64 position;		/* in the trace of its queue: a CPU, or else a thread */
	u64 time;		/* of the newest record before it */
	u32 queue;
	s32 cpu, tid;		/* the thread is -1 if all tasks were traced */
	const struct pl_spe_core *core;
};

/*
 * Either a task that begins to run on a CPU, or a handover. That is an AUX record, with which the
 * kernel says that it has finished a stretch of the trace.
 */
struct pl_spe_mark {
	s32 owner;		/* the CPU; for a handover of a per-thread trace, the thread */
	s32 pid, tid;
	u64 key;		/* the time; for a handover, the position of the stretch's end */
	u64 size;		/* of the stretch */
	u64 time, offset;	/* of the record */
};

/* Sorted by owner, and then by key. */
struct pl_spe_marks {
	struct pl_spe_mark *at;
	size_t nr, capacity;
};

struct pl_spe_counts {
	u64 records, damaged;
	u64 first_damage;	/* the offset of the buffer that holds it */
	u64 without_time, without_thread;
	u64 unconverted;	/* those without a time that do have a timestamp */
};

struct pl_spe_trace {
	struct pl_trace base;
	PL_VEC(struct pl_spe_buffer) buffers;	/* in file order */
	struct pl_spe_marks switches, handovers;
	u64 nr_truncated, nr_partial, nr_collided;	/* handovers with those flags */
	bool is_snapshot;		/* the kernel overwrote old data, as under perf record -S */
	bool has_foreign_tids;		/* context packets are from outside perf's pid namespace */

	struct pl_time_conv time_conv;	/* to the perf clock; ->mult is 0 if there is no way */
	u64 time_conv_offset, time_conv_size;	/* of its record */
	struct pl_drift drift;		/* from the perf clock to the recording's */
	struct pl_spe_counts counts;	/* of the last pass */
};

static inline s32 pl_spe_buffer_owner(const struct pl_spe_buffer *buffer)
{
	return buffer->cpu < 0 ? buffer->tid : buffer->cpu;
}

/* The index of the first mark that sorts after @owner's @key. */
static inline size_t pl_spe_marks_after(const struct pl_spe_marks *marks, s32 owner, u64 key)
{
	const struct pl_spe_mark *all = marks->at;

	return pl_bisect(i, marks->nr,
			 all[i].owner > owner || (all[i].owner == owner && all[i].key > key));
}

/* Whether a scanned recording holds an SPE trace. */
bool pl_spe_trace_is_in(const struct pl_recording *rec);
/* Walks the recording of ->base.timeline, and fills in the rest. */
int pl_spe_trace_index(struct pl_spe_trace *trace, struct pl_diag *diag);

#endif
