/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The hardware trace in a recording's AUX data, as a series of operations that each have a CPU, a
 * thread and a time. Each kind of trace is one struct pl_trace_ops, and the recording chooses
 * among them. Nothing above this folder needs to know which kind it reads.
 *
 * Memory follows the number of buffers and context switches, never that of operations.
 */
#ifndef PL_AUXTRACE_AUXTRACE_H
#define PL_AUXTRACE_AUXTRACE_H

#include "util/auxtrace/itrace.h"
#include "util/data/pass.h"
#include "util/data/writer.h"
#include "util/machine/timeline.h"
#include "util/sample/mem-op.h"

/* The first member of the decoder's own, larger, description of an operation. */
struct pl_traced_op {
	u64 ip;
	u64 time;
	struct pl_moment moment;
	u64 number;		/* in its queue, from 1; set only by a pass in time order */
	s32 cpu, pid, tid;	/* -1 if unknown */
	u8 cpumode;
	bool has_time;		/* if not, ->time is when its buffer was handed over, or 0 */
};

/* The first member of the decoder's own state. */
struct pl_trace {
	const struct pl_trace_ops *ops;
	const struct pl_file *file;
	const struct pl_timeline *timeline;	/* NULL for a bare buffer */
	const struct pl_event *event;		/* that recorded it, or NULL if that is missing */
	bool is_timed;
};

struct pl_trace_pass {
	/*
	 * As in any pass. ->record is optional, and only a pass in time order calls it, for the
	 * recording's own records in their turn among the operations.
	 */
	struct pl_pass base;
	/* Without times, one CPU or thread follows another. */
	bool in_time_order;
	/* In parallel; a worker sees each batch's operations in order. 0 or an error. */
	int (*op)(void *context, unsigned int worker, const struct pl_traced_op *op,
		  struct pl_diag *diag);
	/* Optional. May see an operation shortly before ->op() does, to prefetch for it. */
	void (*expect)(void *context, unsigned int worker, const struct pl_traced_op *op);
};

/* Room for the branch stack of a synthesised sample: two entries of three words. */
struct pl_trace_branches {
	u64 words[2 * 3];
};

#define PL_TRACE_MAX_ADDRESSES 3

struct pl_trace_ops {
	/* Whether a scanned recording holds this kind of trace. */
	bool (*is_in)(const struct pl_recording *rec);
	/* Even if it fails, it may leave a *@trace that has to be freed. */
	int (*open)(struct pl_trace **trace, const struct pl_timeline *timeline,
		    struct pl_diag *diag);
	void (*free)(struct pl_trace *trace);
	/* Decodes the whole trace, on all cores. */
	int (*run)(struct pl_trace *trace, const struct pl_trace_pass *pass, void *context,
		   struct pl_diag *diag);
	/* Says what the last pass lost, and what it had to estimate. */
	void (*warn)(const struct pl_trace *trace, struct pl_diag *diag);
	/* Adds the edits with which stock perf gives the operations the times that we do. */
	int (*correct_clock)(const struct pl_trace *trace, struct pl_edits *edits);

	/* A bit for each enum pl_itrace_event that @op counts under. */
	u32 (*events)(const struct pl_traced_op *op);
	/* Fills in what depends on @event. The branch stack will point into @branches. */
	void (*synthesise)(const struct pl_traced_op *op, const struct pl_itrace *itrace,
			   enum pl_itrace_event event, struct pl_sample *sample,
			   struct pl_trace_branches *branches);
	void (*describe)(const struct pl_traced_op *op, struct pl_mem_op *described);
	/* Gives the virtual addresses, besides its own, that its samples can show. Some are 0. */
	void (*addresses)(const struct pl_traced_op *op, u64 addresses[PL_TRACE_MAX_ADDRESSES]);

	/* For report -D. Returns NULL, or what is wrong with the AUXTRACE_INFO record. */
	const char *(*dump_info)(struct pl_buffer *out, const struct pl_auxtrace_info *info);
	/* Prints the payload of an AUXTRACE record. @origin is its offset as perf counts it. */
	int (*dump_data)(struct pl_outfile *out, const struct pl_file *file, u64 offset, u64 size,
			 u64 origin, struct pl_diag *diag);
};

/* Returns NULL if the scanned recording has no trace that we can decode. */
const struct pl_trace_ops *pl_trace_ops_of(const struct pl_recording *rec);

/* For a reader that decodes no trace: warns if a scanned recording has one, and names its kind. */
void pl_trace_warn_undecoded(const struct pl_recording *rec, struct pl_diag *diag);
/* The error of a command that needs a trace, for a recording without one that we can decode. */
int pl_trace_fail_missing(const struct pl_recording *rec, struct pl_diag *diag);

/* Sets *@trace to NULL if there is none that we can decode. @timeline must outlive the trace. */
int pl_trace_open(struct pl_trace **trace, const struct pl_timeline *timeline,
		  struct pl_diag *diag);

/* These four do nothing if @trace is NULL. */
void pl_trace_free(struct pl_trace *trace);
int pl_trace_run(struct pl_trace *trace, const struct pl_trace_pass *pass, void *context,
		 struct pl_diag *diag);
void pl_trace_warn(const struct pl_trace *trace, struct pl_diag *diag);
int pl_trace_correct_clock(const struct pl_trace *trace, struct pl_edits *edits);

/* A bit for each event under which @itrace wants a sample of @op. */
static inline u32 pl_traced_op_events(const struct pl_trace *trace, const struct pl_traced_op *op,
				      const struct pl_itrace *itrace)
{
	u32 events = trace->ops->events(op) & pl_itrace_events(itrace);

	if (itrace->period > 1 && op->number % itrace->period)
		events &= ~(1U << PL_ITRACE_INSTRUCTIONS);
	return events;
}

/* Fills in what all the samples of @op share. ->synthesise() does the rest. */
static inline void pl_traced_op_sample(const struct pl_traced_op *op, struct pl_sample *sample)
{
	sample->id = (struct pl_sample_id){
		.pid = op->pid, .tid = op->tid, .time = op->time, .cpu = op->cpu,
	};
	sample->ip = op->ip;
	sample->callchain = (struct pl_words){};
	sample->tail = (struct pl_bytes){};
}

#endif
