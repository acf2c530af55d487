// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/hash.h"
#include "util/base/parallel.h"
#include "util/hist/contexts.h"

#define LOOK_AHEAD	8
#define MIN_SLICE_SIZE	16384

struct finding {
	struct pl_contexts *contexts;
	const struct pl_stacks *stacks;
	size_t values_size;
	struct pl_index index;	/* of the contexts' first stacks, so that no value is copied */
};

/* Until a stack has its context, its hash stands in that place. */
static int hash_stacks(void *context, unsigned int worker, struct pl_slice slice,
		       struct pl_diag *diag)
{
	const struct finding *finding = context;
	u64 seed = pl_hash_seed();

	for (size_t i = slice.first; i < slice.end; i++) {
		const struct pl_stack *stack = finding->stacks->at[i];

		pl_stack_prefetch(finding->stacks->at[min(i + LOOK_AHEAD, slice.end - 1)]);
		finding->contexts->of_stack[i] = pl_hash(pl_stack_values(stack),
							 finding->values_size,
							 seed + stack->event);
	}
	return 0;
}

static bool share_context(const struct finding *finding, const struct pl_stack *a,
			  const struct pl_stack *b)
{
	return a->event == b->event &&
	       !memcmp(pl_stack_values(a), pl_stack_values(b), finding->values_size);
}

static int find_context(struct finding *finding, size_t number)
{
	const struct pl_stack *stack = finding->stacks->at[number];
	struct pl_contexts *contexts = finding->contexts;
	u32 hash = contexts->of_stack[number];
	struct pl_slot *slot;
	size_t at = hash;

	if (pl_index_reserve(&finding->index, contexts->firsts.nr))
		return -ENOMEM;
	do {
		slot = pl_index_probe(&finding->index, hash, &at);
	} while (slot->number && !share_context(finding, stack,
						contexts->firsts.at[slot->number - 1]));
	if (!slot->number) {
		if (pl_vec_push(&contexts->firsts, stack))
			return -ENOMEM;
		*slot = (struct pl_slot){ .hash = hash, .number = contexts->firsts.nr };
	}
	contexts->of_stack[number] = slot->number - 1;
	return 0;
}

int pl_contexts_find(struct pl_contexts *contexts, const struct pl_profile *profile)
{
	struct finding finding = {
		.contexts = contexts,
		.stacks = &profile->stacks,
		.values_size = profile->keys.nr * sizeof(struct pl_value),
	};
	const struct pl_loop hashing = {
		.nr = profile->stacks.nr,
		.step = pl_loop_step(profile->stacks.nr, MIN_SLICE_SIZE),
		.run = hash_stacks,
	};
	int err;

	contexts->of_stack = calloc(hashing.nr + 1, sizeof(*contexts->of_stack));
	if (!contexts->of_stack)
		return -ENOMEM;
	err = pl_loop_run(&hashing, &finding, NULL);
	for (size_t i = 0; !err && i < hashing.nr; i++) {
		size_t soon = min(i + LOOK_AHEAD, hashing.nr - 1);

		pl_stack_prefetch(profile->stacks.at[soon]);
		pl_index_prefetch(&finding.index, contexts->of_stack[soon]);
		err = find_context(&finding, i);
	}
	free(finding.index.slots);
	return err;
}

void pl_contexts_free(struct pl_contexts *contexts)
{
	pl_vec_free(&contexts->firsts);
	free(contexts->of_stack);
	contexts->of_stack = NULL;
}
