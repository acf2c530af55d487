// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/hist/stack-tree.h"

#define SLICE_SIZE	8192
#define FRAMES_AT_ONCE	4

static u32 label_at(const struct pl_stack_tree *tree, const struct pl_stack *stack, u32 depth)
{
	u32 frame = pl_tree_frame(tree, stack, depth);

	return tree->plan.labels ? tree->plan.labels[frame] : frame;
}

/* Most of the sort's time goes here, so it passes over equal ids several at a time. */
static inline u32 skip_equal_frames(const struct pl_stack_tree *tree, const struct pl_stack *a,
				    const struct pl_stack *b, u32 most)
{
	const u32 *left = a->chain, *right = b->chain;
	ptrdiff_t step = FRAMES_AT_ONCE;
	u32 depth = 0;

	if (most < FRAMES_AT_ONCE)
		return 0;
	if (tree->plan.callers_first) {
		left += a->depth - FRAMES_AT_ONCE;
		right += b->depth - FRAMES_AT_ONCE;
		step = -FRAMES_AT_ONCE;
	}
	while (depth + FRAMES_AT_ONCE <= most &&
	       !memcmp(left, right, FRAMES_AT_ONCE * sizeof(u32))) {
		depth += FRAMES_AT_ONCE;
		left += step;
		right += step;
	}
	return depth;
}

static inline u32 count_shared_frames(const struct pl_stack_tree *tree, const struct pl_stack *a,
				      const struct pl_stack *b)
{
	u32 most = min(a->depth, b->depth), depth = skip_equal_frames(tree, a, b, most);

	while (depth < most && label_at(tree, a, depth) == label_at(tree, b, depth))
		depth++;
	return depth;
}

static int compare_stacks(u32 left, u32 right, const void *context)
{
	const struct pl_stack_tree *tree = context;
	const struct pl_stack *a = tree->plan.stacks->at[left], *b = tree->plan.stacks->at[right];
	u32 depth;

	if (tree->plan.roots[left] != tree->plan.roots[right])
		return cmp_int(tree->plan.roots[left], tree->plan.roots[right]);
	depth = count_shared_frames(tree, a, b);
	if (depth < a->depth && depth < b->depth)
		return label_at(tree, a, depth) < label_at(tree, b, depth) ? -1 : 1;
	return cmp_int(a->depth, b->depth) ?: cmp_int(left, right);
}

/* Leaves each stack's own weight in the sum that follows it. */
static int measure_stacks(void *context, unsigned int worker, struct pl_slice slice,
			  struct pl_diag *diag)
{
	struct pl_stack_tree *tree = context;

	for (u32 i = slice.first; i < slice.end; i++) {
		pl_tree_prefetch(tree, i);
		tree->sums[i + 1] = tree->stacks[i]->weight;
		if (!i || tree->plan.unshared || pl_tree_root(tree, i) != pl_tree_root(tree, i - 1))
			continue;
		tree->shared[i] = 1 +
				  count_shared_frames(tree, tree->stacks[i - 1], tree->stacks[i]);
	}
	return 0;
}

/* Each search leaps over forks that were found before it, so all of them take linear time. */
static void find_forks(struct pl_stack_tree *tree)
{
	for (u32 i = tree->nr; i--;) {
		if (tree->shared[i])
			tree->next_fork[i] = pl_tree_run_end(tree, i, tree->shared[i] - 1);
	}
}

static int allocate(struct pl_stack_tree *tree, size_t nr)
{
	tree->stacks = calloc(nr + 1, sizeof(*tree->stacks));
	tree->numbers = calloc(nr + 1, sizeof(*tree->numbers));
	tree->shared = calloc(nr + 1, sizeof(*tree->shared));
	tree->next_fork = calloc(nr + 1, sizeof(*tree->next_fork));
	tree->sums = calloc(nr + 1, sizeof(*tree->sums));
	if (!tree->stacks || !tree->numbers || !tree->shared || !tree->next_fork || !tree->sums)
		return -ENOMEM;
	return 0;
}

int pl_stack_tree_build(struct pl_stack_tree *tree, const struct pl_tree_plan *plan)
{
	struct pl_loop measuring = { .step = SLICE_SIZE, .run = measure_stacks };

	*tree = (struct pl_stack_tree){ .plan = *plan };
	if (allocate(tree, plan->stacks->nr))
		return -ENOMEM;
	for (u32 number = 0; number < plan->stacks->nr; number++) {
		if (plan->roots[number] != PL_NO_ROOT)
			tree->numbers[tree->nr++] = number;
	}
	if (!plan->unshared && pl_sort_numbers(tree->numbers, tree->nr, compare_stacks, tree))
		return -ENOMEM;
	for (u32 i = 0; i < tree->nr; i++)
		tree->stacks[i] = plan->stacks->at[tree->numbers[i]];

	measuring.nr = tree->nr;
	if (pl_loop_run(&measuring, tree, NULL))
		return -ENOMEM;
	for (u32 i = 0; i < tree->nr; i++)
		pl_weight_add(&tree->sums[i + 1], tree->sums[i]);
	find_forks(tree);
	return 0;
}

void pl_stack_tree_free(struct pl_stack_tree *tree)
{
	free(tree->stacks);
	free(tree->numbers);
	free(tree->shared);
	free(tree->next_fork);
	free(tree->sums);
	*tree = (struct pl_stack_tree){};
}
