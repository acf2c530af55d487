/* SPDX-License-Identifier: GPL-2.0-only */
/* The boxes of a flame graph. */
#ifndef PL_OUTPUT_EXPORT_FLAMEGRAPH_H
#define PL_OUTPUT_EXPORT_FLAMEGRAPH_H

#include "util/hist/change.h"
#include "util/hist/paths.h"
#include "util/output/export/code-kind.h"
#include "util/output/export/internal.h"

/* The old side of each weight is zero unless two profiles are compared. */
struct pl_box {
	u32 label;
	u32 depth;		/* 0 for a thread */
	u32 line;		/* its heaviest: a number in ->lines plus one; or 0 */
	u32 first, end;		/* its stacks in the tree; none for a sum of thin frames */
	struct pl_change self, total;
};

struct pl_flame_label {
	const char *text;		/* safe to print */
	const struct pl_frame *frame;	/* or NULL */
	enum pl_code_kind kind;
	struct pl_change thin_self;	/* of the samples that stop in it, but have no box there */
};

struct pl_flamegraph {
	const struct pl_profile *profile;
	const struct pl_export_options *options;
	struct pl_paths paths;
	/* Those of the paths, and then the one for thin frames if there are any. */
	PL_VEC(struct pl_flame_label) labels;
	PL_VEC(struct pl_box) boxes;	/* each before those that it calls */
	struct pl_pool lines;		/* "file:line", safe to print */
	struct pl_change total;
	/* Frames that weigh less are thin: all under one caller are summed into one box. */
	double least_value;
};

/* flamegraph.css, and all the scripts as one. */
extern const char pl_flamegraph_style[], pl_flamegraph_script[];

#endif
