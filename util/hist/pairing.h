/* SPDX-License-Identifier: GPL-2.0-only */
/* Pairs the functions of an old recording with those of a new one. Only matching.c uses it. */
#ifndef PL_HIST_PAIRING_H
#define PL_HIST_PAIRING_H

#include "util/hist/matching.h"

/* A function of one side. */
struct pl_candidate {
	struct pl_candidate_key {
		/* Equal texts are equal pointers. The file of native code is its object. */
		const char *name, *file;
		u32 line, column;
		u64 side;
	} key;
	const struct pl_frame *frame;
	bool has_several_names;
	const char *shared_file;	/* what both sides call its file */
	struct pl_candidate *partner;	/* on the other side; or NULL */
	u32 function;
};

/* Sets the ->partner of those in the table that have one. Returns 0 or -ENOMEM. */
int pl_pair_candidates(struct pl_table *candidates);

#endif
