// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/histories.h"

#define IDENTITY_AT offsetof(struct pl_stack, event)

static void add_sums(struct pl_step_sums *sums, const struct pl_step_sums *more)
{
	sums->kinds |= more->kinds;
	sums->predicted += more->predicted;
	sums->aborted += more->aborted;
	sums->cycles += more->cycles;
	sums->rounds += more->rounds;
	sums->loop_cycles += more->loop_cycles;
}

/* Returns NULL without memory. */
static struct pl_step_sums **find_steps(struct pl_histories *histories, const void *identity,
					size_t size)
{
	long number = pl_pool_add(&histories->stacks, identity, size);

	if (number < 0)
		return NULL;
	if ((size_t)number == histories->steps.nr && pl_vec_push(&histories->steps, NULL))
		return NULL;
	return &histories->steps.at[number];
}

static struct pl_step_sums **steps_of(struct pl_histories *histories, const struct pl_stack *stack,
				      size_t nr_values)
{
	return find_steps(histories, (const u8 *)stack + IDENTITY_AT,
			  pl_stack_size(stack->depth, nr_values) - IDENTITY_AT);
}

int pl_histories_add(struct pl_histories *histories, const struct pl_stack *stack, size_t nr_values,
		     const struct pl_history *history)
{
	struct pl_step_sums **steps = steps_of(histories, stack, nr_values);

	if (steps && !*steps)
		*steps = calloc(history->nr, sizeof(**steps));
	if (!steps || !*steps)
		return -ENOMEM;
	for (size_t i = 0; i < history->nr; i++) {
		const struct pl_history_step *step = &history->at[i];
		const struct pl_step_sums more = {
			.kinds = pl_branch_kinds(step->from, step->to, &step->flags),
			.predicted = step->flags.predicted,
			.aborted = step->flags.aborted,
			.cycles = step->flags.cycles,
			.rounds = step->rounds,
			.loop_cycles = step->loop_cycles,
		};

		add_sums(&(*steps)[i], &more);
	}
	return 0;
}

int pl_histories_start(struct pl_histories *histories, const struct pl_stacks *stacks,
		       size_t nr_values)
{
	pl_vec_for_each(stack, stacks) {
		if (!steps_of(histories, *stack, nr_values))
			return -ENOMEM;
	}
	return 0;
}

static u32 nr_steps(struct pl_bytes identity)
{
	u32 depth;

	memcpy(&depth, identity.data + offsetof(struct pl_stack, depth) - IDENTITY_AT,
	       sizeof(depth));
	return depth / 2;
}

int pl_histories_merge(struct pl_histories *all, struct pl_histories *part)
{
	for (size_t number = 0; number < part->steps.nr; number++) {
		struct pl_bytes identity = part->stacks.items.at[number];
		struct pl_step_sums **steps = find_steps(all, identity.data, identity.size);
		struct pl_step_sums **more = &part->steps.at[number];

		if (!steps)
			return -ENOMEM;
		if (!*steps) {
			*steps = *more;
			*more = NULL;
		}
		for (u32 i = 0; *more && i < nr_steps(identity); i++)
			add_sums(&(*steps)[i], &(*more)[i]);
	}
	return 0;
}

void pl_histories_free(struct pl_histories *histories)
{
	pl_vec_for_each(steps, &histories->steps)
		free(*steps);
	pl_vec_free(&histories->steps);
	pl_pool_free(&histories->stacks);
}

void pl_node_sums_add(struct pl_node_sums *node, const struct pl_histories *histories, u32 number,
		      u32 depth, u64 count)
{
	const struct pl_step_sums *step = histories->steps.at[number];

	if (!step)
		return;
	step += depth / 2;
	if (depth % 2) {
		node->as_source += count;
		node->sums.cycles += step->cycles;
		node->sums.rounds += step->rounds;
		node->sums.loop_cycles += step->loop_cycles;
	} else {
		node->as_target += count;
		node->sums.kinds |= step->kinds;
		node->sums.predicted += step->predicted;
		node->sums.aborted += step->aborted;
	}
}
