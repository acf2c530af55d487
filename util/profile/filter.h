/* SPDX-License-Identifier: GPL-2.0-only */
/* Which samples the user wants. All zeroes lets all through. */
#ifndef PL_PROFILE_FILTER_H
#define PL_PROFILE_FILTER_H

#include "util/profile/narrow.h"

struct pl_range {
	u64 first, last;
};

/* It holds nothing until it is widened. */
#define PL_NO_RANGE ((struct pl_range){ .first = UINT64_MAX })

static inline void pl_range_join(struct pl_range *range, struct pl_range other)
{
	range->first = min(range->first, other.first);
	range->last = max(range->last, other.last);
}

static inline void pl_range_widen(struct pl_range *range, u64 value)
{
	pl_range_join(range, (struct pl_range){ .first = value, .last = value });
}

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
	struct pl_narrowing narrowing;
};

/* "a,b,c"; an item "file://PATH" stands for that file's lines. */
int pl_names_parse(struct pl_names *names, const char *text, struct pl_diag *diag);
/* "0,2-5". */
int pl_ranges_parse(struct pl_ranges *ranges, const char *text, struct pl_diag *diag);
/* If *@text starts with that character, or with a number of 32 bits, these move past it. */
bool pl_take_char(const char **text, char wanted);
bool pl_take_number(const char **text, u64 *value);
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

/* Whether a sample's frames decide if it is shown, or are changed. */
static inline bool pl_filter_needs_sample(const struct pl_filter *filter)
{
	return pl_filter_needs_frame(filter) || pl_narrows(&filter->narrowing);
}

/* Whether it may name an address or a process's own JIT code, so that no frame can be shared. */
bool pl_filter_needs_addresses(const struct pl_filter *filter);
/* By --dsos and --symbols. */
bool pl_filter_takes_frame(const struct pl_filter *filter, const struct pl_frame *frame);

#endif
