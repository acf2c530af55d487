/* SPDX-License-Identifier: GPL-2.0-only */
/* A *context* is the part of a row that comes from the sample: its event and its keys' values. */
#ifndef PL_HIST_CONTEXTS_H
#define PL_HIST_CONTEXTS_H

#include "util/hist/profile.h"

struct pl_contexts {
	PL_VEC(const struct pl_stack *) firsts;		/* the first stack of each context */
	u32 *of_stack;					/* by the stack's number */
};

/* Numbers the contexts in the order of the stacks. Returns 0 or -ENOMEM. */
int pl_contexts_find(struct pl_contexts *contexts, const struct pl_profile *profile);
void pl_contexts_free(struct pl_contexts *contexts);

#endif
