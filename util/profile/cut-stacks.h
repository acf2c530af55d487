/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Stacks that lack their outer frames. Each takes its time away from those functions, so that
 * main() may seem to hold only a part of its program.
 */
#ifndef PL_PROFILE_CUT_STACKS_H
#define PL_PROFILE_CUT_STACKS_H

#include "util/base/diag.h"
#include "util/sample/sample.h"

enum pl_cut_cause {
	PL_CUT_BY_DUMP,		/* the stack is larger than what the kernel copied of it */
	PL_CUT_BY_KERNEL,	/* the kernel followed no more frame pointers */
	PL_CUT_BY_UNWINDING,	/* we stopped, though the whole stack was wanted */
	PL_CUT_BY_RECORDER,	/* 'perf-lite record' gave it the root [truncated] */
	PL_NR_CUT_CAUSES
};

struct pl_cut_stacks {
	u64 stacks;	/* whole or not */
	struct pl_cut_count {
		u64 stacks;
		u32 limit;	/* the highest that cut one, in bytes or in frames */
	} by[PL_NR_CUT_CAUSES];
};

static inline void pl_count_cut(struct pl_cut_stacks *cuts, enum pl_cut_cause cause, u32 limit)
{
	cuts->by[cause].stacks++;
	cuts->by[cause].limit = max(cuts->by[cause].limit, limit);
}

/* Whether they change the reading. Nearly every run has a few, from the start of each program. */
static inline bool pl_truncations_matter(u64 nr_truncated, u64 nr_stacks)
{
	return nr_truncated >= 10 && nr_truncated * 100 >= nr_stacks;
}

/* Counts the stack of @sample, and whether the call chain that it holds was cut. */
void pl_count_stack(struct pl_cut_stacks *cuts, const struct pl_attr *attr,
		    const struct pl_sample *sample);
void pl_cut_stacks_add(struct pl_cut_stacks *sum, const struct pl_cut_stacks *more);
/* Gives one warning, unless so few are cut that they do not change the reading. */
void pl_warn_of_cut_stacks(const struct pl_cut_stacks *cuts, const char *path,
			   struct pl_diag *diag);

#endif
