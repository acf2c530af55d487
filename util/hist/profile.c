// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/stacks.h"
#include "util/profile/resolver.h"

/* Workers resolve their batches in parallel; adding them up in order keeps the result fixed. */
struct worker {
	struct pl_resolver *resolver;
	struct pl_stack_batch batch;
	struct pl_weight *totals;
	struct pl_buffer label;
} __attribute__((__aligned__(64)));

struct builder {
	struct pl_profile *profile;
	const struct pl_profile_options *options;
	struct pl_stack_sums sums;
	struct worker workers[PL_MAX_WORKERS];
};

static int start_worker(struct builder *builder, struct worker *worker)
{
	struct pl_session *session = builder->profile->session;

	worker->resolver = pl_resolver_new(session);
	worker->batch.seed = builder->sums.index.seed;
	worker->totals = calloc(session->events.nr, sizeof(*worker->totals));
	if (!worker->resolver || !worker->totals)
		return -ENOMEM;
	/* --symbols may name an address. */
	worker->resolver->by_function = builder->options->by_function &&
					!session->options.filter->symbols.nr;
	return 0;
}

static void end_worker(struct pl_profile *profile, struct worker *worker)
{
	for (size_t i = 0; worker->totals && i < profile->session->events.nr; i++)
		pl_weight_add(&profile->totals[i], worker->totals[i]);
	free(worker->totals);
	pl_resolver_free(worker->resolver);
	pl_stack_batch_free(&worker->batch);
	pl_buffer_free(&worker->label);
}

static int add_to_batch(struct builder *builder, struct worker *worker,
			const struct pl_sampled *sampled)
{
	const struct pl_profile_options *options = builder->options;
	const struct pl_resolver *resolver = worker->resolver;
	const struct pl_sample *sample = sampled->sample;
	struct pl_stack head = {
		resolver->comm, NULL, sample->id.pid, sample->id.tid,
		options->by_cpu ? sample->id.cpu : -1, sampled->event->index, resolver->leaf.id,
		resolver->chain.nr,
	};

	if (options->any_thread) {
		head.pid = -1;
		head.tid = -1;
	}
	if (unlikely(options->label)) {
		worker->label.size = 0;
		options->label(options->context, sampled, &worker->label);
		head.label = pl_frames_string(resolver->namer.frames,
					      pl_buffer_string(&worker->label));
		if (!head.label || worker->label.failed)
			return -ENOMEM;
	}
	return pl_stack_batch_add(&worker->batch, &head, resolver->chain.at, sample->period);
}

static int take_sample(void *context, unsigned int number, const struct pl_sampled *sampled,
		       struct pl_diag *diag)
{
	struct builder *builder = context;
	const struct pl_profile_options *options = builder->options;
	const struct pl_filter *filter = builder->profile->session->options.filter;
	struct worker *worker = &builder->workers[number];
	const struct pl_frame *leaf;
	int ret;

	if (options->event && sampled->event != options->event)
		return 0;
	if (unlikely(!worker->resolver) && start_worker(builder, worker))
		return -ENOMEM;
	ret = pl_resolve_thread(worker->resolver, sampled);
	if (ret < 0 || ret == PL_SAMPLE_OUTSIDE)
		return min(ret, 0);
	pl_weight_add(&worker->totals[sampled->event->index],
		      (struct pl_weight){ 1, sampled->sample->period });
	if (ret == PL_SAMPLE_HIDDEN)
		return 0;
	ret = pl_resolve_ip(worker->resolver, &leaf, diag);
	if (ret || (pl_filter_needs_frame(filter) && !options->any_frame &&
		    !pl_filter_takes_frame(filter, leaf)))
		return ret;
	if (options->chains)
		ret = pl_resolve_chain(worker->resolver, diag);
	return ret ?: add_to_batch(builder, worker, sampled);
}

static void expect_sample(void *context, unsigned int number, const struct pl_sampled *sampled)
{
	struct builder *builder = context;
	struct pl_resolver *resolver = builder->workers[number].resolver;

	if (resolver)
		pl_resolver_expect(resolver, sampled, builder->options->chains);
}

static int add_batch(void *context, unsigned int number, struct pl_diag *diag)
{
	struct builder *builder = context;

	return pl_stack_sums_add(&builder->sums, &builder->workers[number].batch);
}

/* @numbers holds each id's number plus one. */
static void renumber(struct pl_profile *profile, u32 *numbers, u32 *frame)
{
	if (!numbers[*frame]) {
		profile->frames.at[profile->frames.nr++] =
			profile->session->frames.by_id.at[*frame];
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
		.stage = "adding up samples", .sample = take_sample, .commit = add_batch,
		.expect = expect_sample,
	};
	struct builder builder = { profile, options };
	int err;

	*profile = (struct pl_profile){
		session, .totals = calloc(session->events.nr + 1, sizeof(*profile->totals)),
	};
	err = !profile->totals ? -ENOMEM : pl_stack_sums_init(&builder.sums) ?:
					   pl_session_feed(session, &sink, &builder, diag);
	pl_progress_clear(diag);
	for (size_t i = 0; i < ARRAY_SIZE(builder.workers); i++)
		end_worker(profile, &builder.workers[i]);
	err = err ?: pl_stack_sums_finish(&builder.sums, profile) ?: number_frames(profile);
	pl_stack_sums_free(&builder.sums);
	return err;
}

void pl_profile_free(struct pl_profile *profile)
{
	pl_vec_free(&profile->entries);
	pl_vec_free(&profile->frames);
	pl_buffer_free(&profile->stacks);
	free(profile->totals);
}
