// SPDX-License-Identifier: GPL-2.0-only
/* Latencies and misses by instruction, from all SPE records that the filters let through. */
#include "util/output/annotate/hot.h"
#include "util/profile/trace-source.h"

struct at_frame {
	const struct pl_frame *frame;
	struct pl_op_counts counts;
};

struct counting {
	struct pl_session *session;
	struct counter {
		struct pl_resolver *resolver;
		struct pl_table by_frame;
	} __attribute__((__aligned__(64))) counters[PL_MAX_WORKERS];
};

void pl_op_counts_add(struct pl_op_counts *sum, const struct pl_op_counts *more)
{
	sum->ops += more->ops;
	sum->timed += more->timed;
	sum->cycles += more->cycles;
	for (int i = 0; i < PL_NR_MISSES; i++)
		sum->misses[i] += more->misses[i];
}

static void count_record(struct pl_op_counts *counts, const struct pl_mem_op *op)
{
	counts->ops++;
	counts->timed += op->has_latency;
	counts->cycles += op->latency;
	for (int i = 0; i < PL_NR_OP_MISSES; i++)
		counts->misses[i] += op->misses >> i & 1;
}

static int count_op(void *context, unsigned int worker, const struct pl_traced_op *op,
		    struct pl_diag *diag)
{
	struct counting *counting = context;
	struct counter *counter = &counting->counters[worker];
	struct pl_op_sample as_sample;
	const struct pl_frame *frame;
	struct pl_mem_op described;
	struct at_frame *at;
	int ret;

	if (unlikely(!counter->resolver)) {
		counter->by_frame = PL_TABLE(struct at_frame, frame);
		counter->resolver = pl_resolver_new(counting->session);
		if (!counter->resolver)
			return -ENOMEM;
	}
	ret = pl_resolve_op(counter->resolver, op, &as_sample, &frame, diag);
	if (ret <= 0)
		return ret;
	at = pl_table_add(&counter->by_frame, &frame);
	if (!at)
		return -ENOMEM;
	pl_session_trace(counting->session)->ops->describe(op, &described);
	count_record(&at->counts, &described);
	return 0;
}

static int add_to_spots(struct pl_annotation *annotation, const struct pl_table *by_frame)
{
	pl_table_for_each(struct at_frame, at, by_frame) {
		struct pl_hot_spot *spot;

		if (pl_hot_spot(&annotation->functions, at->frame, &spot))
			return -ENOMEM;
		if (spot)
			pl_op_counts_add(&spot->spe, &at->counts);
	}
	return 0;
}

int pl_hot_add_latencies(struct pl_annotation *annotation, struct pl_diag *diag)
{
	static const struct pl_trace_pass pass = {
		.base.stage = "adding up latencies", .op = count_op,
	};
	struct counting counting = { annotation->profile->session };
	struct pl_trace *trace = pl_session_trace(counting.session);
	struct pl_tally tally = counting.session->tally;
	int err;

	if (!trace)
		return 0;
	annotation->has_spe = true;
	counting.session->tally.is_closed = true;
	err = pl_trace_run(trace, &pass, &counting, diag);
	pl_progress_clear(diag);
	for (size_t i = 0; i < ARRAY_SIZE(counting.counters); i++) {
		struct counter *counter = &counting.counters[i];

		err = err ?: add_to_spots(annotation, &counter->by_frame);
		pl_table_free(&counter->by_frame);
		pl_resolver_free(counter->resolver);
	}
	/* The warnings speak of the profile's samples, which were counted once already. */
	counting.session->tally = tally;
	return err;
}
