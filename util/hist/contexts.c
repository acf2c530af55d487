// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/contexts.h"

#define LOOK_AHEAD 8

/* The key of a context. It ends after as many values as the profile has. */
struct key {
	u64 event;
	struct pl_value values[PL_MAX_SORT_KEYS];
};

int pl_contexts_find(struct pl_contexts *contexts, const struct pl_profile *profile)
{
	const struct pl_stacks *stacks = &profile->stacks;
	size_t values_size = profile->keys.nr * sizeof(struct pl_value);
	size_t key_size = offsetof(struct key, values) + values_size;
	struct pl_table known __cleanup(pl_table_free) = {
		.key_size = key_size,
		.entry_size = key_size,
	};
	const void *entry = NULL;
	u32 number = 0;
	struct key key;

	contexts->of_stack = calloc(stacks->nr + 1, sizeof(*contexts->of_stack));
	if (!contexts->of_stack)
		return -ENOMEM;
	for (size_t i = 0; i < stacks->nr; i++) {
		const struct pl_stack *stack = stacks->at[i];

		pl_stack_prefetch(stacks->at[min(i + LOOK_AHEAD, stacks->nr - 1)]);
		key.event = stack->event;
		memcpy(key.values, pl_stack_values(stack), values_size);
		if (!entry || memcmp(entry, &key, key_size)) {
			entry = pl_table_add(&known, &key);
			if (!entry)
				return -ENOMEM;
			number = pl_table_number(&known, entry);
		}
		if (number == contexts->firsts.nr && pl_vec_push(&contexts->firsts, stack))
			return -ENOMEM;
		contexts->of_stack[i] = number;
	}
	return 0;
}

void pl_contexts_free(struct pl_contexts *contexts)
{
	pl_vec_free(&contexts->firsts);
	free(contexts->of_stack);
	contexts->of_stack = NULL;
}
