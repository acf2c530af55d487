// SPDX-License-Identifier: GPL-2.0-only
#include "util/profile/profile.h"
#include "util/profile/resolver.h"

#define HIDDEN UINT32_MAX

/* Workers resolve their batches in parallel; adding them up in order keeps the result fixed. */
struct worker {
	struct pl_resolver *resolver;
	struct pl_buffer batch;		/* a period, then a stack of frame ids; and so on */
} __attribute__((__aligned__(64)));

struct builder {
	struct pl_profile *profile;
	const struct pl_profile_options *options;
	struct worker workers[PL_MAX_WORKERS];
};

static size_t stack_size(size_t depth)
{
	return offsetof(struct pl_stack, chain) + depth * sizeof(u32);
}

static size_t batch_item_size(size_t depth)
{
	return sizeof(u64) + ALIGN(stack_size(depth), sizeof(u64));
}

static int add_to_batch(struct worker *worker, const struct pl_sampled *sampled, u32 leaf, s32 cpu)
{
	const struct pl_resolver *resolver = worker->resolver;
	const struct pl_sample *sample = sampled->sample;
	size_t depth = leaf == HIDDEN ? 0 : resolver->chain.nr;
	u64 *period = (u64 *)pl_buffer_extend(&worker->batch, batch_item_size(depth));
	struct pl_stack *stack;

	if (!period)
		return -ENOMEM;
	*period = sample->period;
	stack = (struct pl_stack *)(period + 1);
	*stack = (struct pl_stack){
		resolver->comm, sample->id.pid, sample->id.tid, cpu, sampled->event->index, leaf, depth,
	};
	for (size_t i = 0; i < depth; i++)
		stack->chain[i] = resolver->chain.at[i]->id;
	return 0;
}

static int take_sample(void *context, unsigned int number, const struct pl_sampled *sampled,
		       struct pl_diag *diag)
{
	struct builder *builder = context;
	const struct pl_profile_options *options = builder->options;
	struct pl_session *session = builder->profile->session;
	const struct pl_filter *filter = session->options.filter;
	struct worker *worker = &builder->workers[number];
	const struct pl_frame *leaf;
	int ret;

	if (options->event && sampled->event != options->event)
		return 0;
	if (unlikely(!worker->resolver)) {
		worker->resolver = pl_resolver_new(session);
		if (!worker->resolver)
			return -ENOMEM;
		/* --symbols may name an address. */
		worker->resolver->by_function = options->by_function && !filter->symbols.nr;
	}
	ret = pl_resolve_thread(worker->resolver, sampled);
	if (ret != PL_SAMPLE_SHOWN)
		return ret == PL_SAMPLE_HIDDEN ? add_to_batch(worker, sampled, HIDDEN, -1) : ret;
	ret = pl_resolve_ip(worker->resolver, &leaf, diag);
	if (ret)
		return ret;
	if (pl_filter_needs_frame(filter) && !options->any_frame &&
	    !pl_filter_takes_frame(filter, leaf))
		return add_to_batch(worker, sampled, HIDDEN, -1);
	if (options->chains)
		ret = pl_resolve_chain(worker->resolver, diag);
	return ret ?: add_to_batch(worker, sampled, leaf->id,
				   options->by_cpu ? sampled->sample->id.cpu : -1);
}

static int add_stack(struct pl_profile *profile, const struct pl_stack *stack, u64 period)
{
	struct pl_weight weight = { 1, period };
	long number;

	pl_weight_add(&profile->totals[stack->event], weight);
	if (stack->leaf == HIDDEN)
		return 0;
	number = pl_pool_add(&profile->stacks, stack, stack_size(stack->depth));
	if (number < 0)
		return number;
	if ((size_t)number < profile->entries.nr) {
		pl_weight_add(&profile->entries.at[number].weight, weight);
		return 0;
	}
	stack = (const struct pl_stack *)profile->stacks.items.at[number].data;
	return pl_vec_push(&profile->entries, (struct pl_profile_entry){ stack, weight });
}

static int add_batch(void *context, unsigned int number, struct pl_diag *diag)
{
	struct builder *builder = context;
	struct pl_buffer *batch = &builder->workers[number].batch;
	int err = 0;

	for (size_t at = 0; !err && at < batch->size;) {
		const u64 *period = (const u64 *)(batch->data + at);
		const struct pl_stack *stack = (const struct pl_stack *)(period + 1);

		err = add_stack(builder->profile, stack, *period);
		at += batch_item_size(stack->depth);
	}
	batch->size = 0;
	return err;
}

/* @numbers holds each id's number plus one. */
static void renumber(struct pl_profile *profile, u32 *numbers, u32 *frame)
{
	if (!numbers[*frame]) {
		profile->frames.at[profile->frames.nr++] = profile->session->frames.by_id.at[*frame];
		numbers[*frame] = profile->frames.nr;
	}
	*frame = numbers[*frame] - 1;
}

/* Ids depend on which thread came first; numbers do not. */
static int number_frames(struct pl_profile *profile)
{
	size_t nr_ids = profile->session->frames.by_id.nr;
	u32 *numbers __autofree = calloc(nr_ids + 1, sizeof(*numbers));

	if (!numbers || pl_vec_reserve(&profile->frames, nr_ids + 1))
		return -ENOMEM;
	pl_vec_for_each(entry, &profile->entries) {
		struct pl_stack *stack = (struct pl_stack *)entry->stack;

		renumber(profile, numbers, &stack->leaf);
		for (u32 i = 0; i < stack->depth; i++)
			renumber(profile, numbers, &stack->chain[i]);
	}
	return 0;
}

int pl_profile_build(struct pl_profile *profile, struct pl_session *session,
		     const struct pl_profile_options *options, struct pl_diag *diag)
{
	static const struct pl_sink sink = {
		.stage = "Adding up samples", .sample = take_sample, .commit = add_batch,
	};
	struct builder builder = { profile, options };
	int err;

	*profile = (struct pl_profile){
		session, .totals = calloc(session->events.nr + 1, sizeof(*profile->totals)),
	};
	err = profile->totals ? pl_session_feed(session, &sink, &builder, diag) : -ENOMEM;
	pl_progress_clear(diag);
	for (size_t i = 0; i < ARRAY_SIZE(builder.workers); i++) {
		pl_resolver_free(builder.workers[i].resolver);
		pl_buffer_free(&builder.workers[i].batch);
	}
	return err ?: number_frames(profile);
}

void pl_profile_free(struct pl_profile *profile)
{
	pl_vec_free(&profile->entries);
	pl_vec_free(&profile->frames);
	pl_pool_free(&profile->stacks);
	free(profile->totals);
}
