/* SPDX-License-Identifier: GPL-2.0-only */
/* The cache lines that cores took from each other most often. */
#ifndef PL_HIST_MEM_C2C_H
#define PL_HIST_MEM_C2C_H

#include "util/hist/mem-graphs.h"

struct pl_c2c_plan {
	u32 snoops;		/* the set of counters that ranks the lines; 0 for the usual */
	unsigned int grouping;	/* enum pl_access_grouping */
	bool double_lines;	/* take each pair of lines as one, as some prefetchers do */
	bool all_lines;		/* else only those with a thousandth of the snoops */
	bool totals_only;
	struct pl_hists_plan chains;	/* its ->graphs asks for them, if the samples have any */
};

struct pl_c2c {
	struct pl_level_counts total;
	u64 nr_shared;		/* of lines with any snoop; ->lines.watched_counts has their sums */
	struct pl_lines lines;	/* the most snoops first */
	struct pl_access_graphs graphs;		/* all zeroes if there are none */
};

/* @c2c must start as zeroes, and not move afterwards. Free it even if this fails. */
int pl_c2c_build(struct pl_c2c *c2c, struct pl_mem_input *input, const struct pl_c2c_plan *plan,
		 struct pl_diag *diag);
void pl_c2c_free(struct pl_c2c *c2c);

#endif
