/* SPDX-License-Identifier: GPL-2.0-only */
/* The boxes of a flame graph. */
#ifndef PL_OUTPUT_EXPORT_FLAMEGRAPH_H
#define PL_OUTPUT_EXPORT_FLAMEGRAPH_H

#include "util/hist/paths.h"
#include "util/output/export/internal.h"

struct pl_box {
	u32 label;
	u32 depth;		/* 0 for a thread */
	u32 line;		/* in its heaviest stack: a number in ->lines plus one; or 0 */
	struct pl_weight self;
	u64 start, width;	/* in the value that the options ask for */
};

struct pl_flamegraph {
	const struct pl_profile *profile;
	const struct pl_export_options *options;
	struct pl_paths paths;
	PL_VEC(struct pl_box) boxes;	/* each before those that it calls */
	struct pl_pool lines;		/* "file:line", safe to print */
	struct pl_weight total;
};

/* flamegraph.css and flamegraph.js. */
extern const char pl_flamegraph_style[], pl_flamegraph_script[];

#endif
