/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of a recording's mappings its samples hit. */
#ifndef PL_INJECT_HITS_H
#define PL_INJECT_HITS_H

#include "util/profile/map-dso.h"

/*
 * Gives an array, to be freed, with an element for each of the timeline's ->mappings. A sample hits
 * where it fell, and wherever its call chain, its unwound stack, its branches or its data address
 * lie. A hardware trace counts as hitting everything.
 *
 * If the recording has stack dumps, the timeline must have had its code added.
 */
int pl_find_hits(bool **is_hit, const struct pl_timeline *timeline, struct pl_map_dsos *dsos,
		 struct pl_diag *diag);

#endif
