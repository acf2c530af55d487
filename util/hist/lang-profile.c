// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/hist/lang-profile.h"

#define SLICE_SIZE	8192
#define LOOK_AHEAD	8

struct worker {
	struct pl_narrower *narrower;
	PL_VEC(struct pl_link) links;
	struct pl_buffer stacks;	/* of the slice at hand */
};

struct derivation {
	struct pl_lang_profile *lang;
	const struct pl_profile *loaded;
	const struct pl_thread_kind *kinds;
	int value_of_key[PL_MAX_SORT_KEYS];	/* its place in a loaded stack */
	PL_PER_WORKER(struct worker) workers;
};

static int add_stack(const struct derivation *derivation, struct worker *worker, size_t number)
{
	const struct pl_stack *loaded = derivation->loaded->stacks.at[number];
	size_t nr_values = derivation->lang->profile.keys.nr;
	struct pl_stack *stack;
	long depth;

	if (pl_vec_reserve(&worker->links, loaded->depth + 1ULL))
		return -ENOMEM;
	for (u32 i = 0; i < loaded->depth; i++)
		worker->links.at[i] = (struct pl_link){ .id = loaded->chain[i] };
	depth = pl_narrow(worker->narrower, worker->links.at, loaded->depth,
			  derivation->kinds[number], &derivation->lang->doings[number]);
	if (depth < 0)
		return depth;
	stack = (struct pl_stack *)pl_buffer_extend(&worker->stacks,
						    pl_stack_size(depth, nr_values));
	if (!stack)
		return -ENOMEM;
	memcpy(stack, loaded, offsetof(struct pl_stack, chain));
	stack->leaf = worker->links.at[0].id;
	stack->depth = depth;
	for (long i = 0; i < depth; i++)
		stack->chain[i] = worker->links.at[i].id;
	for (size_t i = 0; i < nr_values; i++)
		pl_stack_values(stack)[i] = pl_stack_values(loaded)[derivation->value_of_key[i]];
	return 0;
}

static int derive_slice(void *context, unsigned int number, struct pl_slice slice,
			struct pl_diag *diag)
{
	static const struct pl_narrowing narrowing = { .lang = true };
	const struct derivation *derivation = context;
	struct worker *worker = pl_per_worker(&derivation->workers, number);
	struct pl_profile *profile = &derivation->lang->profile;
	u8 *block;

	if (!worker->narrower)
		worker->narrower = pl_narrower_new(&profile->session->frames, &narrowing);
	if (!worker->narrower)
		return -ENOMEM;
	worker->stacks.size = 0;
	for (size_t i = slice.first; i < slice.end; i++) {
		pl_stack_prefetch(derivation->loaded->stacks.at[min(i + LOOK_AHEAD,
								    slice.end - 1)]);
		if (add_stack(derivation, worker, i))
			return -ENOMEM;
	}
	block = malloc(worker->stacks.size);
	if (!block)
		return -ENOMEM;
	derivation->lang->blocks.at[slice.first / SLICE_SIZE] = block;
	memcpy(block, worker->stacks.data, worker->stacks.size);
	for (size_t i = slice.first; i < slice.end; i++) {
		profile->stacks.at[i] = (const struct pl_stack *)block;
		block += pl_stack_size(profile->stacks.at[i]->depth, profile->keys.nr);
	}
	return 0;
}

static int allocate(struct pl_lang_profile *lang, size_t nr_stacks)
{
	lang->doings = calloc(nr_stacks + 1, sizeof(*lang->doings));
	if (!lang->doings || pl_vec_reserve(&lang->profile.stacks, nr_stacks))
		return -ENOMEM;
	lang->profile.stacks.nr = nr_stacks;
	while (lang->blocks.nr * SLICE_SIZE < nr_stacks) {
		if (pl_vec_push(&lang->blocks, NULL))
			return -ENOMEM;
	}
	return 0;
}

int pl_lang_profile_derive(struct pl_lang_profile *lang, const struct pl_profile *loaded,
			   const struct pl_sort_order *sort, const struct pl_thread_kind *kinds)
{
	struct derivation derivation = { .lang = lang, .loaded = loaded, .kinds = kinds };
	const struct pl_loop loop = {
		.nr = loaded->stacks.nr,
		.step = SLICE_SIZE,
		.run = derive_slice,
	};
	struct pl_profile *profile = &lang->profile;
	int err;

	*profile = (struct pl_profile){
		.session = loaded->session,
		.options = loaded->options,
		.keys = pl_sample_keys(sort),
		.events = loaded->events,
	};
	profile->options.sort = *sort;
	for (size_t i = 0; i < profile->keys.nr; i++)
		derivation.value_of_key[i] = pl_sort_order_find(&loaded->keys,
								profile->keys.keys[i]->name);
	err = allocate(lang, loop.nr);
	err = err ?: pl_per_worker_alloc(&derivation.workers);
	err = err ?: pl_loop_run(&loop, &derivation, NULL);
	pl_for_each_worker(worker, &derivation.workers) {
		pl_narrower_free(worker->narrower);
		pl_vec_free(&worker->links);
		pl_buffer_free(&worker->stacks);
	}
	pl_per_worker_free(&derivation.workers);
	return err;
}

void pl_lang_profile_free(struct pl_lang_profile *lang)
{
	pl_vec_for_each(block, &lang->blocks)
		free(*block);
	pl_vec_free(&lang->blocks);
	pl_vec_free(&lang->profile.stacks);
	free(lang->doings);
}
