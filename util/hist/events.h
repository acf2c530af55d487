/* SPDX-License-Identifier: GPL-2.0-only */
/* The event that a view of one event shows. */
#ifndef PL_HIST_EVENTS_H
#define PL_HIST_EVENTS_H

#include "util/auxtrace/itrace.h"
#include "util/hist/profile.h"

/*
 * Unless --itrace was given: all of SPE's events if --event has a @name to find among them,
 * else "instructions", under which each record counts once.
 */
void pl_event_default_itrace(struct pl_itrace *itrace, const char *name);

/* For --event: by its whole name, or without its modifiers. A NULL @name gives a NULL event. */
int pl_event_find(const struct pl_session *session, const char *name,
		  const struct pl_event **event, struct pl_diag *diag);

/* The first event that has samples in @profile, with a note if others have too; or an error. */
int pl_event_choose(const struct pl_profile *profile, const struct pl_event **event,
		    struct pl_diag *diag);

/* Fails if the profile is empty. */
int pl_profile_check_samples(const struct pl_profile *profile, struct pl_diag *diag);

/* Whether its periods are nanoseconds. */
static inline bool pl_event_counts_time(const struct pl_event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       (event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
		event->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

#endif
