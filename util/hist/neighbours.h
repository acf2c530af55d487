/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions that call one function directly, or that it calls, as a profile of their own. */
#ifndef PL_HIST_NEIGHBOURS_H
#define PL_HIST_NEIGHBOURS_H

#include "util/hist/profile.h"

enum pl_direction { PL_CALLERS, PL_CALLEES, PL_NR_DIRECTIONS };

struct pl_neighbours {
	/*
	 * Its stacks have no chains, and each leaf is a neighbour. A sample counts once for each of
	 * its neighbours, and with recursion it can have several. The function is not its own.
	 */
	struct pl_profile profile;
	PL_VEC(const struct pl_frame *) meant;	/* one frame of each function that has the name */
	struct pl_weight *weights;		/* for each event: its samples with the function */
};

/*
 * The chains of @profile must start at the leaf, and it must outlive the result. @name may be a
 * short one, unless some function has exactly that name.
 */
int pl_neighbours_find(struct pl_neighbours *neighbours, const struct pl_profile *profile,
		       const char *name, enum pl_direction direction, struct pl_diag *diag);
void pl_neighbours_free(struct pl_neighbours *neighbours);

#endif
