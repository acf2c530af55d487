/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The events whose samples are synthesised from a trace, and the choice among them that --itrace
 * makes. A traced operation gives one sample for each chosen event that it counts under.
 */
#ifndef PL_AUXTRACE_ITRACE_H
#define PL_AUXTRACE_ITRACE_H

#include "util/base/diag.h"
#include "util/sample/sample.h"

/* An operation's samples come in this order. */
enum pl_itrace_event {
	PL_ITRACE_L1D_MISS,
	PL_ITRACE_L1D_ACCESS,
	PL_ITRACE_LLC_MISS,
	PL_ITRACE_LLC_ACCESS,
	PL_ITRACE_TLB_MISS,
	PL_ITRACE_TLB_ACCESS,
	PL_ITRACE_BRANCH_MISS,
	PL_ITRACE_BRANCH,
	PL_ITRACE_REMOTE_ACCESS,
	PL_ITRACE_MEMORY,
	PL_ITRACE_INSTRUCTIONS,
	PL_ITRACE_NR_EVENTS,
};

#define PL_ITRACE_ALL_EVENTS ((1U << PL_ITRACE_NR_EVENTS) - 1)

/* All zeroes is perf's default. */
struct pl_itrace {
	bool is_set;
	u32 events;		/* a bit for each enum pl_itrace_event */
	u64 period;		/* one operation in this many is an instructions sample */
	bool period_is_time;	/* no trace that we decode can follow such a period */
	u32 nr_branches;	/* the longest branch stack, or 0 for none */
};

static inline u32 pl_itrace_events(const struct pl_itrace *itrace)
{
	if (itrace->is_set)
		return itrace->events;
	return PL_ITRACE_ALL_EVENTS & ~(1 << PL_ITRACE_BRANCH | 1 << PL_ITRACE_INSTRUCTIONS);
}

/* Refuses what only another kind of trace could give. Ask once a trace has been opened. */
int pl_itrace_check(const struct pl_itrace *itrace, struct pl_diag *diag);

const char *pl_itrace_event_name(enum pl_itrace_event event);

/* The attr of @event, for a trace that the event @pmu recorded. */
struct pl_attr pl_itrace_event_attr(const struct pl_itrace *itrace, enum pl_itrace_event event,
				    const struct pl_attr *pmu, bool is_timed);

#endif
