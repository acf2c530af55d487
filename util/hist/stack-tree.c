// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/hist/stack-sort.h"

#define SLICE_SIZE	8192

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
		tree->shared[i] = pl_count_shared_frames(tree, tree->stacks[i - 1],
							 tree->stacks[i]);
		tree->shared[i]++;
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
	if (!plan->unshared && pl_sort_stacks(tree))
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
