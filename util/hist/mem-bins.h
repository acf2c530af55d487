/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How often each 16-bit value came; all zeroes is an empty one. There is one
 * for every row of a table, and most hold a value or two, so it starts tiny.
 */
#ifndef PL_HIST_MEM_BINS_H
#define PL_HIST_MEM_BINS_H

#include "util/base/types.h"

struct pl_bins {
	struct pl_bin {
		u64 value : 16;
		u64 count : 48;		/* 0 if the bin is free */
	} *at;
	u32 nr, capacity;
};

/* Both return 0 or -ENOMEM. */
int pl_bins_add(struct pl_bins *bins, u16 value, u64 count);
int pl_bins_merge(struct pl_bins *bins, const struct pl_bins *more);
/* Brings its ->nr bins to the front, by value. Nothing may be added afterwards. */
void pl_bins_sort(struct pl_bins *bins);
/* Empties it. A small one keeps its memory. */
void pl_bins_clear(struct pl_bins *bins);

static inline void pl_bins_free(struct pl_bins *bins)
{
	free(bins->at);
	*bins = (struct pl_bins){};
}

#endif
