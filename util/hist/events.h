/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of a session's events a profile takes, and which of them count as one. */
#ifndef PL_HIST_EVENTS_H
#define PL_HIST_EVENTS_H

#include "util/auxtrace/itrace.h"
#include "util/hist/time-split.h"
#include "util/hist/weight.h"
#include "util/profile/session.h"

#define PL_NO_EVENT UINT32_MAX

/* All zeroes takes every event, each by itself. */
struct pl_event_choice {
	/* From --event: a whole name, or one without its modifiers or its kind of core. */
	const char *name;
	/* perf opens an event once on each kind of core of a hybrid CPU. Take those as one. */
	bool joins_cores;
	/* The events of a group share a table. If there is no group, all events do. */
	bool shows_groups;
};

struct pl_profile_event {
	const struct pl_event *event;
	const char *name;	/* of all that count as this one, such as "cycles:P" */
	/* The index of itself or of another; PL_NO_EVENT if it is left out. */
	u32 counts_as;
	u32 leader;	/* the index of the event in whose table it is shown; usually its own */
	struct pl_weight total;	/* what 100% is; it has all that filters but time and CPU hide */
	u64 filtered_out;	/* the period that --percentage relative took out of that */
	struct pl_time_split split;	/* with --lang, of the samples that are shown */
};

/* One for each of the session's events, by its index. */
struct pl_profile_events {
	struct pl_profile_event *at;
	size_t nr, capacity;
};

int pl_events_choose(struct pl_profile_events *events, struct pl_session *session,
		     const struct pl_event_choice *choice, struct pl_diag *diag);
/* Notes which events have samples besides the one that is @shown. Returns 0 or -ENOMEM. */
int pl_events_note_others(const struct pl_profile_events *events,
			  const struct pl_profile_event *shown, struct pl_diag *diag);

/*
 * Unless --itrace was given, asks for all of a trace's events if --event has a @name to find among
 * them. Otherwise it asks for "instructions", under which each operation counts once.
 */
void pl_event_default_itrace(struct pl_itrace *itrace, const char *name);

static inline bool pl_event_counts_cpu_time(const struct pl_event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       (event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
		event->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

/* Whether its periods are nanoseconds. */
static inline bool pl_event_counts_time(const struct pl_event *event)
{
	return pl_event_counts_cpu_time(event) || event->is_off_cpu;
}

#endif
