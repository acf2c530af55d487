/* SPDX-License-Identifier: GPL-2.0-only */
/* The branches that led to a sample, in the place of its call chain. */
#ifndef PL_PROFILE_HISTORY_H
#define PL_PROFILE_HISTORY_H

#include "util/profile/branches.h"

struct pl_history_step {
	u64 from, to;
	struct pl_branch_flags flags;
	/* Of the loop that starts with this branch, not counting its one round that is kept. */
	u32 rounds;
	u64 loop_cycles;
};

struct pl_history {
	struct pl_history_step *at;
	size_t nr, capacity;
};

/*
 * Lists the branches of the sample at hand in the order in which a call graph shows them, with one
 * round of each loop. It gives the resolver's ->chain two links for each: the graph shows the
 * target, and then the source. A graph that has the @oldest_first reads the chain from its end.
 */
int pl_resolve_history(struct pl_branch_reader *reader, bool oldest_first,
		       struct pl_history *history, struct pl_diag *diag);

#endif
