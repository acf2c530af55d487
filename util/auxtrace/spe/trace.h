/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The Arm SPE trace of a recording: its records, each with the CPU, thread
 * and time that the timeline needs to say what it ran. Memory follows the
 * number of buffers and context switches, never that of records.
 */
#ifndef PL_AUXTRACE_SPE_TRACE_H
#define PL_AUXTRACE_SPE_TRACE_H

#include "arch/arm64/spe/source.h"
#include "util/data/pass.h"
#include "util/machine/timeline.h"

/* A sampled operation. */
struct pl_spe_op {
	struct pl_spe_record record;
	const u8 *packets;		/* the record's bytes, if it has PL_SPE_HAS_UNKNOWN */
	const struct pl_spe_core *core;	/* or NULL */
	s32 cpu, pid, tid;		/* -1 if unknown */
	u8 position;			/* of ->packets in the trace; enough for alignment */
	bool has_time;			/* else ->time is when its buffer was handed over, or 0 */
	u64 time;
	struct pl_moment moment;
	u64 number;			/* in its queue, from 1; only in time order */
};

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
	const struct pl_file *file;
	const struct pl_timeline *timeline;	/* NULL for a bare buffer */
	bool is_present;			/* else it has no SPE, and passes are empty */
	const struct pl_event *event;		/* the PMU's; NULL if the recording lacks it */
	bool is_timed;
	PL_VEC(struct pl_spe_buffer) buffers;	/* in file order */
	u64 nr_truncated, nr_partial, nr_collided;	/* AUX records with those flags */
	s64 skew;				/* what turns the perf clock into the recording's */
	u64 time_conv_offset, time_conv_size;	/* of the record that leads to the perf clock */
	struct pl_spe_counts counts;		/* of the last pass */
	/* private */
	struct pl_spe_marks switches, stretches;	/* by owner, then key */
};

#define PL_SCOPED_SPE_TRACE(name) struct pl_spe_trace name __cleanup(pl_spe_trace_free) = {}

/* Costs nothing if the recording has no AUX data. @timeline must outlive the trace. */
int pl_spe_trace_open(struct pl_spe_trace *trace, const struct pl_timeline *timeline,
		      struct pl_diag *diag);
/* A file that is one buffer and nothing else. */
int pl_spe_trace_open_raw(struct pl_spe_trace *trace, const struct pl_file *file, u64 midr,
			  struct pl_diag *diag);
void pl_spe_trace_free(struct pl_spe_trace *trace);

/* After a pass: says what was lost, and what had to be estimated. */
void pl_spe_trace_warn(const struct pl_spe_trace *trace, struct pl_diag *diag);

struct pl_spe_pass {
	/* As in any pass. ->record is optional, and sees the recording's own records. */
	struct pl_pass base;
	/* In parallel; a worker sees each batch's operations in order. 0 or an error. */
	int (*op)(void *context, unsigned int worker, const struct pl_spe_op *op,
		  struct pl_diag *diag);
	/* Optional. May see an operation shortly before ->op() does, to prefetch for it. */
	void (*expect)(void *context, unsigned int worker, const struct pl_spe_op *op);
};

/* Decodes on all cores. The recording's own records come first. */
int pl_spe_pass_in_file_order(struct pl_spe_trace *trace, const struct pl_spe_pass *pass,
			      void *context, struct pl_diag *diag);
/* Merges the queues and the recording's own records. Without times, one follows another. */
int pl_spe_pass_in_time_order(struct pl_spe_trace *trace, const struct pl_spe_pass *pass,
			      void *context, struct pl_diag *diag);

#endif
