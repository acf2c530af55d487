/* SPDX-License-Identifier: GPL-2.0-only */
/* Which samples the user wants. All zeroes lets all through. */
#ifndef PL_PROFILE_FILTER_H
#define PL_PROFILE_FILTER_H

#include "util/profile/frames.h"

struct pl_range {
	u64 first, last;
};

struct pl_ranges {
	struct pl_range *at;
	size_t nr, capacity;
};

/* Sorted. */
struct pl_names {
	char **at;
	size_t nr, capacity;
};

struct pl_filter {
	struct pl_names comms, dsos, symbols;
	struct pl_ranges pids, tids, cpus;
	const char *time_text;
	struct pl_ranges times;		/* from that, once the recording is known */
};

/* "a,b,c"; an item "file://PATH" stands for that file's lines. */
int pl_names_parse(struct pl_names *names, const char *text, struct pl_diag *diag);
/* "0,2-5". */
int pl_ranges_parse(struct pl_ranges *ranges, const char *text, struct pl_diag *diag);
/* Fills ->times, and refuses a filter on what the recording lacks. */
int pl_filter_bind(struct pl_filter *filter, const struct pl_recording *rec, u64 sample_types,
		   struct pl_diag *diag);
void pl_filter_free(struct pl_filter *filter);

/* An empty list holds everything. */
bool pl_names_hold(const struct pl_names *names, const char *name);

static inline bool pl_ranges_hold(const struct pl_ranges *ranges, u64 value)
{
	pl_vec_for_each(range, ranges) {
		if (value >= range->first && value <= range->last)
			return true;
	}
	return !ranges->nr;
}

static inline bool pl_filter_needs_frame(const struct pl_filter *filter)
{
	return filter->dsos.nr || filter->symbols.nr;
}

/* Whether it may name an address or a process's own JIT code, so that no frame can be shared. */
bool pl_filter_needs_addresses(const struct pl_filter *filter);
/* By --dsos and --symbols. */
bool pl_filter_takes_frame(const struct pl_filter *filter, const struct pl_frame *frame);

#endif
