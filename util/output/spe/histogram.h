/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How often each 16-bit value came; all zeroes is an empty one. There is one
 * for every row of a table, and most hold a value or two, so it starts tiny.
 */
#ifndef PL_OUTPUT_SPE_HISTOGRAM_H
#define PL_OUTPUT_SPE_HISTOGRAM_H

#include "util/base/types.h"

struct pl_histogram {
	struct pl_bin {
		u64 value : 16;
		u64 count : 48;		/* 0 if the bin is free */
	} *bins;
	u32 nr, capacity;
};

/* Both return 0 or -ENOMEM. */
int pl_histogram_add(struct pl_histogram *histogram, u16 value, u64 count);
int pl_histogram_merge(struct pl_histogram *histogram, const struct pl_histogram *more);
/* Brings its ->nr bins to the front, by value. Nothing may be added afterwards. */
void pl_histogram_sort(struct pl_histogram *histogram);

static inline void pl_histogram_free(struct pl_histogram *histogram)
{
	free(histogram->bins);
	*histogram = (struct pl_histogram){};
}

#endif
