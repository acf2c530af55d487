/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One event's stacks as a tree of names, from the thread inwards and in alphabetical order. It is
 * what folded stacks and flame graphs show.
 */
#ifndef PL_HIST_PATHS_H
#define PL_HIST_PATHS_H

#include "util/hist/profile.h"
#include "util/hist/stack-tree.h"

struct pl_label {
	const char *text;		/* safe to print */
	size_t size;
	const struct pl_frame *frame;	/* the first that bears it; NULL for a root */
};

struct pl_paths_style {
	bool by_object;		/* namesakes in different shared objects or sources stay apart */
	/* Optional. Changes a label's text, before labels are compared. */
	void (*mend)(struct pl_buffer *text, bool is_root);
	/*
	 * Optional. An older recording's profile with the same keys and merged tiers, to compare
	 * with. Its stacks join the tree, where they weigh nothing; pl_path_old_weight() has them.
	 */
	const struct pl_profile *old;
};

struct pl_paths {
	const struct pl_profile_event *event;
	PL_VEC(struct pl_label) labels;		/* sorted */
	struct pl_stack_tree tree;		/* its roots and labels are numbers in ->labels */
	u32 *label_of_frame, *label_of_stack;
	struct pl_pool texts;

	const struct pl_profile_event *old_event;	/* NULL unless two profiles are compared */
	struct pl_weight *old_sums;			/* like the tree's ->sums */
	struct pl_stacks both;
	struct pl_buffer old_stacks;	/* copies, whose ids follow those of the new profile */
};

#define PL_SCOPED_PATHS(name) struct pl_paths name __cleanup(pl_paths_free) = {}

/* The profile's chains must start at the leaf. Its keys (comm, tgid, tid) name the roots. */
int pl_paths_build(struct pl_paths *paths, const struct pl_profile *profile,
		   const struct pl_paths_style *style, struct pl_diag *diag);
void pl_paths_free(struct pl_paths *paths);

/* What the stacks at the positions from @first up to @end weigh in the old profile. */
static inline struct pl_weight pl_path_old_weight(const struct pl_paths *paths, u32 first, u32 end)
{
	return (struct pl_weight){
		.count = paths->old_sums[end].count - paths->old_sums[first].count,
		.period = paths->old_sums[end].period - paths->old_sums[first].period,
	};
}

/* The label at @depth of the stack at @position. The root lies at depth 0. */
static inline u32 pl_path_label(const struct pl_paths *paths, u32 position, u32 depth)
{
	const struct pl_stack_tree *tree = &paths->tree;

	if (!depth)
		return pl_tree_root(tree, position);
	return paths->label_of_frame[pl_tree_frame(tree, tree->stacks[position], depth - 1)];
}

/* Whether the stack at @position has the same labels as the one before it. */
static inline bool pl_path_repeats(const struct pl_paths *paths, u32 position)
{
	/* A stack sorts before the longer ones that it is a prefix of. */
	return paths->tree.shared[position] > paths->tree.stacks[position]->depth;
}

/* The end of the run of stacks that have the same labels as the one at @position. */
static inline u32 pl_path_end(const struct pl_paths *paths, u32 position)
{
	u32 end = position + 1;

	while (end < paths->tree.nr && pl_path_repeats(paths, end))
		end++;
	return end;
}

#endif
