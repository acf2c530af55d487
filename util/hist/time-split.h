/* SPDX-License-Identifier: GPL-2.0-only */
/* With --lang: how a period splits among the program's functions and the runtime's work. */
#ifndef PL_HIST_TIME_SPLIT_H
#define PL_HIST_TIME_SPLIT_H

#include "util/profile/narrow.h"

/* The tiers, with native code, add up to all that is charged to functions. */
struct pl_time_split {
	u64 tiers[PL_NR_TIERS], native;
	u64 for_functions[PL_NR_ACTIVITIES];	/* the same samples again, by activity */
	u64 elsewhere[PL_NR_ACTIVITIES];	/* the samples that have no function */
};

static inline void pl_time_split_count(struct pl_time_split *split, struct pl_doing doing,
				       u64 period)
{
	if (!doing.in_function) {
		split->elsewhere[doing.activity] += period;
		return;
	}
	split->for_functions[doing.activity] += period;
	if (doing.is_native)
		split->native += period;
	else
		split->tiers[doing.tier] += period;
}

static inline void pl_time_split_add(struct pl_time_split *sum, const struct pl_time_split *more)
{
	for (int tier = 0; tier < PL_NR_TIERS; tier++)
		sum->tiers[tier] += more->tiers[tier];
	sum->native += more->native;
	for (int activity = 0; activity < PL_NR_ACTIVITIES; activity++) {
		sum->for_functions[activity] += more->for_functions[activity];
		sum->elsewhere[activity] += more->elsewhere[activity];
	}
}

static inline u64 pl_time_in_functions(const struct pl_time_split *split)
{
	u64 sum = 0;

	for (int activity = 0; activity < PL_NR_ACTIVITIES; activity++)
		sum += split->for_functions[activity];
	return sum;
}

#endif
