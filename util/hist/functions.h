/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One event of a profile by function and address, as annotation needs it. Each compilation of a JIT
 * function is a function of its own here, since each has its own code. With --lang, though, a
 * function is one of the source, in whichever code it ran.
 */
#ifndef PL_HIST_FUNCTIONS_H
#define PL_HIST_FUNCTIONS_H

#include "util/hist/mem-sums.h"
#include "util/hist/profile.h"

struct pl_hot_spot {
	u64 offset;		/* in the function; with --lang, the id of the frame */
	const struct pl_frame *frame;
	struct pl_weight weight;
	struct pl_mem_counts spe;
};

struct pl_hot_function {
	struct pl_hot_key {
		const void *scope;
		u64 start;
	} key;
	const struct pl_frame *frame;	/* the first in it */
	struct pl_weight weight;
	/* Of its row in a report. With merged tiers, that has all compilations of the function. */
	u64 row_period;
	size_t row_number;
	bool is_chosen;
	struct pl_table spots;		/* if it is chosen */
};

struct pl_hot_functions {
	const struct pl_profile *profile;
	const struct pl_profile_event *event;
	struct pl_table all;				/* that have samples */
	PL_VEC(struct pl_hot_function *) chosen;	/* the view fills this */
};

/* It is equal for all frames in one piece of code, or for source frames in one function. */
struct pl_hot_key pl_hot_key_of(const struct pl_frame *frame);

/* These return 0 or -ENOMEM. The first fills ->all, and the second the chosen ones' spots. */
int pl_hot_functions_add_up(struct pl_hot_functions *functions, const struct pl_profile *profile,
			    const struct pl_profile_event *event);
int pl_hot_spots_add_up(struct pl_hot_functions *functions);
/* Sets *@spot to NULL if @frame is not in a chosen function. */
int pl_hot_spot(struct pl_hot_functions *functions, const struct pl_frame *frame,
		struct pl_hot_spot **spot);

/* Puts the hottest of the chosen ones first. */
void pl_hot_functions_sort(struct pl_hot_functions *functions);
void pl_hot_functions_free(struct pl_hot_functions *functions);

#endif
