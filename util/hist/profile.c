// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/mem-keys.h"
#include "util/hist/profile.h"
#include "util/hist/stack-table.h"
#include "util/profile/chain.h"
#include "util/profile/tracepoint.h"

struct worker {
	struct pl_resolver *resolver;
	struct pl_key_reader reader;
	struct pl_stack_batch *batch;
	u32 batch_number;	/* plus one, once the batch is complete; until then 0 */
	struct totals {
		struct pl_weight weight;
		struct pl_time_split split;
	} *totals;	/* for each event */
};

struct builder {
	struct pl_profile *profile;
	struct pl_tracepoints *tracepoints;
	unsigned int sharing;
	u32 nr_batches;
	PL_PER_WORKER(struct worker) workers;
};

static int start_worker(struct builder *builder, struct worker *worker)
{
	struct pl_profile *profile = builder->profile;

	worker->resolver = pl_resolver_new(profile->session);
	worker->batch = pl_stack_batch_new(profile->table);
	worker->totals = calloc(profile->events.nr, sizeof(*worker->totals));
	if (!worker->resolver || !worker->batch || !worker->totals)
		return -ENOMEM;
	pl_resolver_share(worker->resolver, builder->sharing);
	worker->reader = (struct pl_key_reader){
		.options = &profile->options.key_options,
		.namer = &worker->resolver->namer,
		.resolver = worker->resolver,
		.tracepoints = builder->tracepoints,
	};
	return 0;
}

static int flush_batch(struct worker *worker)
{
	u32 number = worker->batch_number;

	worker->batch_number = 0;
	return number && worker->batch ? pl_stack_batch_flush(worker->batch, number) : 0;
}

static void end_worker(struct pl_profile *profile, struct worker *worker)
{
	for (size_t i = 0; worker->totals && i < profile->events.nr; i++) {
		pl_weight_add(&profile->events.at[i].total, worker->totals[i].weight);
		pl_time_split_add(&profile->events.at[i].split, &worker->totals[i].split);
	}
	free(worker->totals);
	pl_resolver_free(worker->resolver);
	pl_stack_batch_free(worker->batch);
	pl_buffer_free(&worker->reader.text);
}

static u64 period_of(const struct pl_profile *profile, const struct pl_sampled *sampled)
{
	if (unlikely(profile->options.by_latency))
		return max(pl_sampled_weight(sampled), 1);
	return sampled->sample->period;
}

static int add_to_batch(const struct pl_profile *profile, struct worker *worker, u32 event,
			struct pl_diag *diag)
{
	const struct pl_resolver *resolver = worker->resolver;
	const struct pl_link *links = resolver->chain.at;
	u32 depth = profile->options.chains || profile->options.from_leaf ? resolver->chain.nr : 0;
	struct pl_stack *stack = pl_stack_batch_start(worker->batch, depth);
	struct pl_value *values;

	if (!stack)
		return -ENOMEM;
	stack->weight.count = 1;
	stack->weight.period = period_of(profile, resolver->sampled);
	stack->thread_name = resolver->last_comm;
	stack->event = event;
	stack->leaf = resolver->leaf.id;
	if (profile->options.from_leaf && !profile->options.keeps_leaf)
		stack->leaf = links[0].id;
	for (u32 i = 0; i < depth; i++)
		stack->chain[i] = links[i].id;
	values = pl_stack_values(stack);
	for (size_t i = 0; i < profile->keys.nr; i++) {
		int err;

		values[i] = (struct pl_value){};
		err = profile->keys.keys[i]->of_sample(&worker->reader, &values[i], diag);
		if (err)
			return err;
	}
	return pl_stack_batch_keep(worker->batch, stack);
}

/* Returns 1 if the sample at hand is to be shown, 0 if not, or an error. */
static int resolve_frames(const struct builder *builder, struct pl_resolver *resolver,
			  struct pl_diag *diag)
{
	const struct pl_profile_options *options = &builder->profile->options;
	int is_shown = pl_resolve_sample(resolver, options->any_frame, diag), err = 0;

	if (is_shown <= 0)
		return is_shown;
	if (options->chains)
		err = pl_resolve_chain(resolver, diag);
	if (!err && options->from_leaf)
		err = pl_start_chain_at_leaf(resolver, diag);
	return err ?: 1;
}

static int take_sample(void *context, unsigned int number, const struct pl_sampled *sampled,
		       struct pl_diag *diag)
{
	struct builder *builder = context;
	struct worker *worker = pl_per_worker(&builder->workers, number);
	u32 event = builder->profile->events.at[sampled->event->index].counts_as;
	int ret;

	if (unlikely(worker->batch_number) && flush_batch(worker))
		return -ENOMEM;
	if (event == PL_NO_EVENT)
		return 0;
	if (unlikely(!worker->resolver) && start_worker(builder, worker))
		return -ENOMEM;
	ret = pl_resolve_thread(worker->resolver, sampled);
	if (ret < 0 || ret == PL_SAMPLE_OUTSIDE)
		return min(ret, 0);
	worker->totals[event].weight.count++;
	worker->totals[event].weight.period += period_of(builder->profile, sampled);
	if (ret == PL_SAMPLE_HIDDEN)
		return 0;
	ret = resolve_frames(builder, worker->resolver, diag);
	if (ret <= 0)
		return ret;
	if (pl_profile_is_in_lang(builder->profile))
		pl_time_split_count(&worker->totals[event].split, worker->resolver->doing,
				    period_of(builder->profile, sampled));
	return add_to_batch(builder->profile, worker, event, diag);
}

static void expect_sample(void *context, unsigned int number, const struct pl_sampled *sampled)
{
	struct builder *builder = context;
	struct pl_resolver *resolver = pl_per_worker(&builder->workers, number)->resolver;

	if (resolver)
		pl_resolver_expect(resolver, sampled, builder->profile->options.chains);
}

/*
 * A batch waits its turn only to get a number, which says later which stack came first. Its worker
 * adds it to the table when it goes on, while the others add theirs.
 */
static int number_batch(void *context, unsigned int number, struct pl_diag *diag)
{
	struct builder *builder = context;
	struct worker *worker = pl_per_worker(&builder->workers, number);

	if (!worker->batch_number)
		worker->batch_number = ++builder->nr_batches;
	return 0;
}

static int prepare_keys(struct builder *builder, struct pl_diag *diag)
{
	struct pl_profile *profile = builder->profile;
	struct pl_session *session = profile->session;
	unsigned int flags = pl_sort_order_flags(&profile->options.sort);
	int err;

	builder->sharing = flags & PL_KEY_BY_ADDRESS ? 0 : profile->options.sharing;
	if (flags & PL_KEY_BY_OFFSET)
		builder->sharing &= ~PL_SHARE_FUNCTION;
	if (!(flags & PL_KEY_TRACEPOINTS))
		return 0;
	err = pl_tracepoints_open(&builder->tracepoints, &session->rec.header,
				  session->rec.file.path, diag);
	return err ?: pl_tracepoints_set_resolver(builder->tracepoints, pl_session_kernel_function,
						  session);
}

static int add_samples(struct builder *builder, struct pl_diag *diag)
{
	static const struct pl_sink sink = {
		.stage = "adding up samples",
		.sample = take_sample,
		.commit = number_batch,
		.expect = expect_sample,
	};
	int err = pl_per_worker_alloc(&builder->workers);

	err = err ?: pl_session_feed(builder->profile->session, &sink, builder, diag);
	pl_progress_clear(diag);
	pl_for_each_worker(worker, &builder->workers) {
		err = err ?: flush_batch(worker);
		end_worker(builder->profile, worker);
	}
	pl_per_worker_free(&builder->workers);
	return err;
}

int pl_profile_build(struct pl_profile *profile, struct pl_session *session,
		     const struct pl_profile_options *options, struct pl_diag *diag)
{
	struct builder builder = {
		.profile = profile,
	};
	int err;

	*profile = (struct pl_profile){
		.session = session,
		.options = *options,
		.keys = pl_sample_keys(&options->sort),
	};
	profile->table = pl_stack_table_new(profile->keys.nr);
	if (!profile->table)
		return -ENOMEM;
	err = pl_events_choose(&profile->events, session, &options->events, diag);
	err = err ?: prepare_keys(&builder, diag);
	err = err ?: add_samples(&builder, diag);
	pl_tracepoints_close(builder.tracepoints);
	return err ?: pl_stack_table_list(profile->table, &profile->stacks);
}

int pl_profile_start_like(struct pl_profile *profile, const struct pl_profile *model)
{
	*profile = (struct pl_profile){
		.session = model->session,
		.options = model->options,
		.keys = model->keys,
	};
	pl_vec_for_each(event, &model->events) {
		if (pl_vec_push(&profile->events, *event))
			return -ENOMEM;
	}
	profile->table = pl_stack_table_new(profile->keys.nr);
	return profile->table ? 0 : -ENOMEM;
}

void pl_profile_free(struct pl_profile *profile)
{
	pl_vec_free(&profile->stacks);
	pl_vec_free(&profile->events);
	pl_stack_table_free(profile->table);
	profile->table = NULL;
}

int pl_profile_check_samples(const struct pl_profile *profile, struct pl_diag *diag)
{
	int err;

	if (profile->stacks.nr)
		return 0;
	err = pl_recording_check(&profile->session->rec, diag);
	return err ?: pl_fail_refused(diag,
				      "%s: no samples to show; check --event and the filters, or record for longer",
				      profile->session->rec.file.path);
}

int pl_profile_first_event(const struct pl_profile *profile, const struct pl_profile_event **event,
			   struct pl_diag *diag)
{
	int err = pl_profile_check_samples(profile, diag);
	u32 first = PL_NO_EVENT, least = 0;

	if (err)
		return err;
	while (!profile->events.at[least].total.count)
		least++;
	for (size_t i = 0; first != least && i < profile->stacks.nr; i++)
		first = min(first, profile->stacks.at[i]->event);
	*event = &profile->events.at[first];
	return pl_events_note_others(&profile->events, *event, diag);
}
