/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rows of report --hierarchy. Each *level* has the rows that the keys up to its own would give,
 * so it is a report like any other. A row hangs below the one that has the same stacks.
 */
#ifndef PL_HIST_HIERARCHY_H
#define PL_HIST_HIERARCHY_H

#include "util/hist/fields.h"

#define PL_NO_POSITION UINT32_MAX

struct pl_level {
	struct pl_profile profile;	/* borrows all from the whole one, but has fewer keys */
	struct pl_hists hists;
	size_t first_key;		/* its own keys are those from here on */
	/*
	 * By row number: the first row below it, as a position among the next level's shown rows.
	 */
	u32 *first_child;
	u32 *next_sibling;		/* by position */
};

struct pl_hierarchy {
	struct pl_level *levels;
	size_t nr;
};

/* @fields must have a key. Only the last level has call graphs. Free @hierarchy in any case. */
int pl_hierarchy_build(struct pl_hierarchy *hierarchy, const struct pl_profile *profile,
		       const struct pl_fields *fields, const struct pl_hists_plan *plan,
		       struct pl_diag *diag);
void pl_hierarchy_free(struct pl_hierarchy *hierarchy);

#endif
