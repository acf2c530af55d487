/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording as the Firefox Profiler has it: each thread's samples, in time. */
#ifndef PL_OUTPUT_EXPORT_FIREFOX_H
#define PL_OUTPUT_EXPORT_FIREFOX_H

#include "util/output/export/firefox-tables.h"
#include "util/output/export/internal.h"

/* A sample of any event, or a wait, whose period is its length. */
struct pl_ff_sample {
	u64 period;
	u32 stack;
	u32 event;	/* in ->events; PL_FF_NONE for a wait */
	u32 text;	/* of a tracepoint */
	bool is_marker;
};

struct pl_ff_step {
	u32 point;
	u32 stack;	/* that ends in it */
};

struct pl_ff_thread {
	struct pl_ff_thread_key {
		s32 pid, tid;
	} key;
	const char *name, *process_name;
	u64 named_at;				/* the time of the sample that gave those */
	PL_VEC(struct pl_keyed) samples;	/* times, and places in the profile's ->samples */
	/* Its last stack, outermost first. The next one mostly starts the same way. */
	PL_VEC(struct pl_ff_step) last;
};

struct pl_ff_profile {
	struct pl_session *session;
	const struct pl_export_options *options;
	struct pl_profile_events events;	/* their totals are of the samples that are kept */
	struct pl_ff_tables tables;
	struct pl_table threads;
	PL_VEC(struct pl_ff_sample) samples;
	u64 start, end;

	/* What the call tree is made of: an event's samples, or NULL; and the waits, or not. */
	const struct pl_profile_event *shown;
	bool shows_waits;
};

#endif
