/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A pass over a recording's operations, as struct pl_mem_op. They come from its hardware trace or,
 * if it has none, from the samples that have a data source. The views above cannot tell which.
 */
#ifndef PL_HIST_MEM_PASS_H
#define PL_HIST_MEM_PASS_H

#include "util/profile/trace-source.h"

/* Which operations the user wants, beyond the session's filter. All zeroes lets all through. */
struct pl_mem_filter {
	unsigned int kinds;		/* a bit for each enum pl_op_kind */
	struct pl_ranges addresses;	/* an operation must have one of these, */
	struct pl_names variables;	/* or lie in one of these */
};

struct pl_mem_input {
	struct pl_session *session;	/* NULL for a bare buffer, in which nothing has a name */
	struct pl_trace *trace;		/* NULL for samples */
	const struct pl_event *sole_event;	/* if set, the only one whose samples count */
	struct pl_mem_filter filter;
	u64 nr_ops;			/* that the last pass saw, before any filter */
};

/* An operation that the filters let through. Nothing in it outlives the call. */
struct pl_mem_visit {
	struct pl_mem_op op;
	const struct pl_sampled *sampled;
	const struct pl_traced_op *traced;	/* NULL for a sample */
	struct pl_resolver *resolver;	/* it has the sample at hand; NULL for a bare buffer */
	bool has_leaf;			/* the resolver has looked up the sample's own address */
};

struct pl_mem_pass {
	const char *stage;
	bool in_time_order;
	bool needs_address;	/* leave out the operations that have no data address */
	unsigned int sharing;	/* enum pl_sharing */
	/* In parallel. */
	int (*visit)(void *context, unsigned int worker, struct pl_mem_visit *visit,
		     struct pl_diag *diag);
	/* Optional. After each of a worker's batches, one at a time and in order. */
	int (*commit)(void *context, unsigned int worker, struct pl_diag *diag);
};

/* The error for a recording without operations. It says how to record them. */
int pl_fail_no_operations(const struct pl_session *session, struct pl_diag *diag);
/* Takes the session's trace or its samples. */
int pl_mem_input_open(struct pl_mem_input *input, struct pl_session *session, struct pl_diag *diag);

/* A trace has all kinds of operation, but perf makes memory samples only of these. */
static inline void pl_mem_input_take_accesses(struct pl_mem_input *input)
{
	if (input->trace)
		input->filter.kinds = 1 << PL_OP_LOAD | 1 << PL_OP_STORE;
}

int pl_mem_run(struct pl_mem_input *input, const struct pl_mem_pass *pass, void *context,
	       struct pl_diag *diag);

void pl_mem_filter_free(struct pl_mem_filter *filter);

/* Makes sure that the resolver's ->leaf is set. */
static inline int pl_mem_resolve_leaf(struct pl_mem_visit *visit, struct pl_diag *diag)
{
	if (visit->has_leaf)
		return 0;
	visit->has_leaf = true;
	return pl_resolve_ip(visit->resolver, NULL, diag);
}

#endif
