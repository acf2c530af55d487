/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds which functions of two recordings are the same. Addresses, processes, tiers and the numbers
 * of lambdas never count. Files are paired by the ends of their paths, so the checkout may move.
 * Lines only tell apart namesakes in one file, and are followed as they move with their neighbours.
 */
#ifndef PL_HIST_MATCHING_H
#define PL_HIST_MATCHING_H

#include "util/hist/locations.h"

enum pl_side { PL_OLD, PL_NEW, PL_NR_SIDES };

/* A function as the new recording has it, or else as the old one does. All text is raw. */
struct pl_match {
	const char *name;
	const char *object;
	const struct pl_frame *frame;
	enum pl_side side;	/* of the frame */
};

struct pl_matching {
	PL_VEC(struct pl_match) functions;
	u32 *of_frame[PL_NR_SIDES];	/* for each id that a profile uses, its place above */
	struct pl_pool texts;
};

#define PL_SCOPED_MATCHING(name) struct pl_matching name __cleanup(pl_matching_free) = {}

/* Code without a name counts as one function for each file. Returns 0 or -ENOMEM. */
int pl_match_functions(struct pl_matching *matching, const struct pl_profile *old,
		       const struct pl_profile *new);
void pl_matching_free(struct pl_matching *matching);

/* The name of the frame's shared object, without any pid. */
const char *pl_steady_object_name(const struct pl_frame *frame);

#endif
