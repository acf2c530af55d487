/* SPDX-License-Identifier: GPL-2.0-only */
/* The order of a stack tree: by root, and then frame by frame. Only stack-tree.c uses it. */
#ifndef PL_HIST_STACK_SORT_H
#define PL_HIST_STACK_SORT_H

#include "util/hist/stack-tree.h"

/* Sorts the tree's ->numbers, which must be ascending. Returns 0 or -ENOMEM. */
int pl_sort_stacks(struct pl_stack_tree *tree);
/* How many frames have the same labels, from the tree's root on. */
u32 pl_count_shared_frames(const struct pl_stack_tree *tree, const struct pl_stack *a,
			   const struct pl_stack *b);

#endif
