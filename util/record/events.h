/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The events to record, from perf's notation:
 *
 *	cycles:u  L1-dcache-load-misses  r1a8  cpu/event=0x3c,period=1000/u  sched:sched_*
 *	{cycles,instructions}:u
 *
 * Where a CPU has several kinds of core, a hardware event becomes one event for each kind.
 */
#ifndef PL_RECORD_EVENTS_H
#define PL_RECORD_EVENTS_H

#include "util/record/pmu.h"

#define PL_MAX_RECORD_EVENTS 4096

struct pl_record_event {
	char *name;
	struct pl_attr attr;		/* only what the notation says, until it is opened */
	const struct pl_host_pmu *pmu;	/* NULL for one that counts on every CPU */
	u32 leader;			/* the index of its group's first event, or its own */
	char *trace_system, *trace_name;
	bool has_levels;		/* the user chose among u, k and h */
	bool wants_most_precise;
};

struct pl_record_events {
	const struct pl_host_pmus *pmus;
	PL_VEC(struct pl_record_event) list;
	bool wants_hardware_trace;	/* why parsing failed, if it did */
};

/* Adds the events in @text, which are parted by commas. */
int pl_record_events_parse(struct pl_record_events *events, const char *text,
			   struct pl_diag *diag);
/* Keeps only the first @nr. */
void pl_record_events_truncate(struct pl_record_events *events, size_t nr);
void pl_record_events_free(struct pl_record_events *events);

/* Adds a modifier such as "u" to the event's name: 0 or -ENOMEM. */
int pl_record_event_add_suffix(struct pl_record_event *event, const char *modifiers);

#endif
