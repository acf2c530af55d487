/* SPDX-License-Identifier: GPL-2.0-only */
/* A listing's samples by source line. */
#ifndef PL_OUTPUT_ANNOTATE_SOURCE_SUMS_H
#define PL_OUTPUT_ANNOTATE_SOURCE_SUMS_H

#include "util/output/annotate/listing.h"

struct pl_source_sum {
	const char *file;	/* NULL for the instructions whose line is not known */
	u32 line;
	struct pl_weight self, calls;
	const struct pl_listed *hottest;	/* of its instructions; or else the first */
};

/* One for each line that has instructions: by file, as the code first uses them, then by line. */
struct pl_source_sums {
	struct pl_source_sum *at;
	size_t nr, capacity;
};

/* Returns 0 or -ENOMEM. */
int pl_source_sums_add_up(struct pl_source_sums *sums, const struct pl_listing *listing);

#endif
