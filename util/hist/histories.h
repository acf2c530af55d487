/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the branch records say of each step of the stacks that are branch histories. Cycles and
 * predictions differ from sample to sample, so they are added up here, and tell no stacks apart.
 */
#ifndef PL_HIST_HISTORIES_H
#define PL_HIST_HISTORIES_H

#include "util/hist/stack.h"
#include "util/profile/history.h"

struct pl_step_sums {
	u64 kinds;	/* as from pl_branch_kinds() */
	u64 predicted, aborted;
	u64 cycles, rounds, loop_cycles;
};

/* All zeroes is an empty one. */
struct pl_histories {
	struct pl_pool stacks;		/* the bytes that tell them apart */
	/* By a stack's number here: one for each step; or NULL if it is a plain call chain. */
	PL_VEC(struct pl_step_sums *) steps;
};

/* For one node of a call graph. Predictions and kinds are of targets, the rest of sources. */
struct pl_node_sums {
	u64 as_target, as_source;
	struct pl_step_sums sums;
};

/* All of these return 0 or -ENOMEM. Each stack has @nr_values values. */
int pl_histories_add(struct pl_histories *histories, const struct pl_stack *stack, size_t nr_values,
		     const struct pl_history *history);
/* Numbers the @stacks in an empty set as their list does. */
int pl_histories_start(struct pl_histories *histories, const struct pl_stacks *stacks,
		       size_t nr_values);
/* Moves the sums of @part to @all. */
int pl_histories_merge(struct pl_histories *all, struct pl_histories *part);
void pl_histories_free(struct pl_histories *histories);

/* Adds the link at @depth in a graph of the stack @number, which has @count samples. */
void pl_node_sums_add(struct pl_node_sums *node, const struct pl_histories *histories, u32 number,
		      u32 depth, u64 count);

#endif
