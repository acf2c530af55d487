/* SPDX-License-Identifier: GPL-2.0-only */
/* The index of an SPE trace: its buffers, and the side-band records that explain them. */
#ifndef PL_AUXTRACE_SPE_TRACE_H
#define PL_AUXTRACE_SPE_TRACE_H

#include "util/auxtrace/spe/spe.h"

/* The payload of an AUXTRACE record. */
struct pl_spe_buffer {
	u64 offset, size;
	u64 record_offset;
	u64 position;		/* in the trace of its queue: a CPU, or else a thread */
	u64 time;		/* of the newest record before it */
	u32 queue;
	s32 cpu, tid;
	const struct pl_spe_core *core;
};

/* A task that begins to run on a CPU, or whose stretch of trace the kernel hands over. */
struct pl_spe_mark {
	s32 owner;		/* the CPU; for a stretch of a per-thread trace, the thread */
	s32 pid, tid;
	u64 key;		/* the time; for a stretch, the position of its end */
	u64 time, offset;
};

struct pl_spe_marks {
	struct pl_spe_mark *at;
	size_t nr, capacity;
};

struct pl_spe_counts {
	u64 records, damaged;
	u64 first_damage;	/* the offset of the buffer that holds it */
	u64 without_time, without_thread;
};

struct pl_spe_trace {
	struct pl_trace base;
	PL_VEC(struct pl_spe_buffer) buffers;		/* in file order */
	struct pl_spe_marks switches, stretches;	/* by owner, then key */
	u64 nr_truncated, nr_partial, nr_collided;	/* AUX records with those flags */
	s64 skew;				/* what turns the perf clock into the recording's */
	u64 time_conv_offset, time_conv_size;	/* of the record that leads to the perf clock */
	struct pl_spe_counts counts;		/* of the last pass */
};

/* Walks the recording of ->base.timeline, and fills in the rest. */
int pl_spe_trace_index(struct pl_spe_trace *trace, struct pl_diag *diag);

#endif
