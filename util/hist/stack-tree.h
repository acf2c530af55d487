/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile's stacks as a tree, from the callers down or from the callees up.
 *
 * The tree has no nodes of its own. It is the list of stacks, sorted frame by frame, so the stacks
 * that pass through one node lie side by side: a node is a run of that list, and a depth. Running
 * sums give the weight of any run at once. The tree takes 36 bytes for each stack, however deep
 * they are, and all cores build it. Once built, it never changes.
 */
#ifndef PL_HIST_STACK_TREE_H
#define PL_HIST_STACK_TREE_H

#include "util/hist/stack.h"

/* As a root, it leaves the stack out of the tree. */
#define PL_NO_ROOT UINT32_MAX

/* The arrays must outlive the tree. */
struct pl_tree_plan {
	const struct pl_stacks *stacks;
	/* For each stack, the number of the root that it hangs from. Roots come in this order. */
	const u32 *roots;
	/* For each frame id, a number that is equal in those that share a node; or NULL. */
	const u32 *labels;
	bool callers_first;
	/* Give each stack a branch of its own. That saves the sort, if no node is to be shared. */
	bool unshared;
};

/* Each array goes by a stack's position in the sorted list. */
struct pl_stack_tree {
	struct pl_tree_plan plan;
	u32 nr;
	const struct pl_stack **stacks;
	u32 *numbers;		/* its number in the plan's list; equal stacks keep that order */
	u32 *shared;		/* how many nodes, with the root, it shares with the one before */
	u32 *next_fork;		/* the next position that shares fewer than this one */
	struct pl_weight *sums;	/* of all before it; there is one more for the end */
};

/* Returns 0 or -ENOMEM. Free the tree in either case. */
int pl_stack_tree_build(struct pl_stack_tree *tree, const struct pl_tree_plan *plan);
void pl_stack_tree_free(struct pl_stack_tree *tree);

static inline u32 pl_tree_root(const struct pl_stack_tree *tree, u32 position)
{
	return tree->plan.roots[tree->numbers[position]];
}

/* The id of the frame that lies @depth steps from the root's first child. */
static inline u32 pl_tree_frame(const struct pl_stack_tree *tree, const struct pl_stack *stack,
				u32 depth)
{
	return stack->chain[tree->plan.callers_first ? stack->depth - 1 - depth : depth];
}

/* How many of its frames the stack at @position shares with the one before it. */
static inline u32 pl_tree_shared_frames(const struct pl_stack_tree *tree, u32 position)
{
	return max(tree->shared[position], 1) - 1;
}

/* The end of the run that shares its root and first @nr_frames with the stack at @position. */
static inline u32 pl_tree_run_end(const struct pl_stack_tree *tree, u32 position, u32 nr_frames)
{
	u32 end = position + 1;

	/* The place past the last stack shares nothing, so it ends this loop. */
	while (tree->shared[end] > nr_frames)
		end = tree->next_fork[end];
	return end;
}

static inline struct pl_weight pl_tree_weight(const struct pl_stack_tree *tree, u32 first, u32 end)
{
	return (struct pl_weight){
		.count = tree->sums[end].count - tree->sums[first].count,
		.period = tree->sums[end].period - tree->sums[first].period,
	};
}

/* For a loop over the positions: fetches a stack that it will soon need. */
static __always_inline void pl_tree_prefetch(const struct pl_stack_tree *tree, u32 position)
{
	pl_stack_prefetch(tree->stacks[min(position + 8, tree->nr - 1)]);
}

#endif
