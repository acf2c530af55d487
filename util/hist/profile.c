// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/details.h"
#include "util/hist/histories.h"
#include "util/hist/mem-keys.h"
#include "util/hist/more-keys.h"
#include "util/hist/profile.h"
#include "util/hist/stack-table.h"
#include "util/profile/chain.h"
#include "util/profile/tracepoint.h"

struct worker {
	struct pl_resolver *resolver;
	struct pl_key_reader reader;
	struct pl_chain_marks marks;
	struct pl_branch_reader branches;
	struct pl_history history;	/* of the sample at hand */
	struct pl_histories histories;
	u64 branch_kinds[PL_NR_BRANCH_KINDS];
	/* It serves all branches if the rows need no leaf, so that stacks do not outnumber rows. */
	struct pl_link first_leaf;
	bool has_first_leaf;
	bool is_unresolved;	/* -U takes the sample at hand as not recorded */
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
	bool needs_targets;	/* the rows of branches depend on their leaves */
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
		.branches = &worker->branches,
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
	for (int kind = 0; profile->branch_kinds && kind < PL_NR_BRANCH_KINDS; kind++)
		profile->branch_kinds[kind] += worker->branch_kinds[kind];
	free(worker->totals);
	pl_resolver_free(worker->resolver);
	pl_stack_batch_free(worker->batch);
	pl_buffer_free(&worker->reader.text);
	pl_pool_free(&worker->reader.known_values);
	pl_vec_free(&worker->reader.known_texts);
	pl_vec_free(&worker->marks);
	pl_branch_reader_free(&worker->branches);
	pl_vec_free(&worker->history);
}

static size_t nr_values(const struct pl_profile *profile)
{
	return profile->keys.nr + !!profile->options.details;
}

static u64 period_of(const struct pl_profile *profile, const struct pl_sampled *sampled)
{
	if (unlikely(profile->options.branches == PL_BRANCHES_COUNTED))
		return 1;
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
		worker->reader.key = profile->keys.keys[i];
		err = profile->keys.keys[i]->of_sample(&worker->reader, &values[i], diag);
		if (err)
			return err;
	}
	if (unlikely(profile->options.details))
		values[profile->details_at] = pl_details_of_sample(resolver->sampled,
								   profile->options.details);
	if (unlikely(worker->history.nr) &&
	    pl_histories_add(&worker->histories, stack, nr_values(profile), &worker->history))
		return -ENOMEM;
	return pl_stack_batch_keep(worker->batch, stack);
}

/* For the branch at hand. As in perf, the keys of frames look at its target. */
static int add_branch(const struct builder *builder, struct worker *worker, u32 event,
		      struct pl_diag *diag)
{
	const struct pl_branch_reader *branch = &worker->branches;
	u64 kinds = pl_branch_kinds(branch->from.ip, branch->to.ip, &branch->flags);

	for (; kinds; kinds &= kinds - 1)
		worker->branch_kinds[__builtin_ctzll(kinds)]++;
	worker->resolver->leaf = builder->needs_targets ? branch->to : worker->first_leaf;
	return add_to_batch(builder->profile, worker, event, diag);
}

/* Counts each branch of the sample at hand, and adds it to the batch if the sample @is_shown. */
static int add_branches(const struct builder *builder, struct worker *worker, u32 event,
			bool is_shown, struct pl_diag *diag)
{
	const struct pl_branch_reader *branch = &worker->branches;
	struct pl_resolver *resolver = worker->resolver;
	u32 nr = pl_nr_branches(resolver->sampled), nr_counted = nr;
	int err = 0;

	if (is_shown && !worker->has_first_leaf) {
		worker->first_leaf = resolver->leaf;
		worker->has_first_leaf = true;
	}
	pl_branch_reader_start(&worker->branches, resolver);
	for (u32 i = 0; is_shown && !err && i < nr; i++) {
		err = pl_branch_read(&worker->branches, i, diag);
		if (builder->profile->options.rules.hides_unresolved &&
		    !(branch->from.flags & branch->to.flags & PL_LINK_NAMED))
			nr_counted--;
		else if (!err)
			err = add_branch(builder, worker, event, diag);
	}
	worker->totals[event].weight.count += nr_counted;
	worker->totals[event].weight.period += nr_counted;
	return err;
}

/* A sample without branches keeps its call chain. */
static int resolve_chain(const struct pl_profile *profile, struct worker *worker,
			 struct pl_diag *diag)
{
	worker->history.nr = 0;
	if (likely(!profile->histories) || !pl_nr_branches(worker->resolver->sampled))
		return pl_resolve_chain(worker->resolver, diag);
	pl_branch_reader_start(&worker->branches, worker->resolver);
	return pl_resolve_history(&worker->branches,
				  profile->options.branches == PL_BRANCHES_OLDEST_FIRST,
				  &worker->history, diag);
}

/* Returns 1 if the sample at hand is to be shown, 0 if not, or an error. */
static int resolve_frames(const struct builder *builder, struct worker *worker,
			  struct pl_diag *diag)
{
	const struct pl_profile_options *options = &builder->profile->options;
	bool has_rules = pl_chain_rules_need_chain(&options->rules);
	struct pl_resolver *resolver = worker->resolver;
	int ret = pl_resolve_sample(resolver, options->any_frame, diag), err = 0;

	worker->is_unresolved = options->rules.hides_unresolved &&
				!(resolver->leaf.flags & PL_LINK_NAMED);
	if (ret <= 0 || worker->is_unresolved)
		return min(ret, 0);
	if (options->chains || has_rules)
		err = resolve_chain(builder->profile, worker, diag);
	if (!err && options->from_leaf)
		err = pl_start_chain_at_leaf(resolver, diag);
	if (err || !(has_rules || (options->chains && options->rules.hides_unresolved)))
		return err ?: 1;
	return pl_chain_rules_apply(&options->rules, &worker->marks, resolver,
				    &worker->reader.parent);
}

/*
 * Returns as resolve_frames() does; @verdict is what pl_resolve_thread() said of the sample. With
 * -U even a hidden sample is looked up, since it counts for the total only if it has a name.
 */
static int judge_sample(const struct builder *builder, struct worker *worker, int verdict,
			struct pl_diag *diag)
{
	const struct pl_profile_options *options = &builder->profile->options;
	struct pl_resolver *resolver = worker->resolver;
	int err;

	if (unlikely(options->socket) &&
	    pl_sampled_socket(resolver->session, resolver->sampled) != *options->socket)
		verdict = PL_SAMPLE_HIDDEN;
	if (verdict == PL_SAMPLE_SHOWN)
		return resolve_frames(builder, worker, diag);
	if (!options->rules.hides_unresolved)
		return 0;
	err = pl_resolve_ip(resolver, NULL, diag);
	worker->is_unresolved = !(resolver->leaf.flags & PL_LINK_NAMED);
	return err;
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
	ret = judge_sample(builder, worker, ret, diag);
	if (ret < 0 || worker->is_unresolved)
		return ret;
	if (unlikely(builder->profile->options.branches == PL_BRANCHES_COUNTED))
		return add_branches(builder, worker, event, ret, diag);
	worker->totals[event].weight.count++;
	worker->totals[event].weight.period += period_of(builder->profile, sampled);
	if (!ret)
		return 0;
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
	builder->needs_targets = pl_frame_keys(&profile->options.sort).nr ||
				 profile->options.symbol_part;
	if (flags & PL_KEY_BY_OFFSET)
		builder->sharing &= ~PL_SHARE_FUNCTION;
	if (!(flags & PL_KEY_TRACEPOINTS))
		return 0;
	err = pl_tracepoints_open(&builder->tracepoints, &session->rec.header,
				  session->rec.file.path, diag);
	return err ?: pl_tracepoints_set_resolver(builder->tracepoints, pl_session_kernel_function,
						  session);
}

static int prepare_branches(struct pl_profile *profile)
{
	if (profile->options.branches == PL_BRANCHES_UNUSED)
		return 0;
	if (profile->options.branches == PL_BRANCHES_COUNTED)
		profile->branch_kinds = calloc(PL_NR_BRANCH_KINDS, sizeof(u64));
	else
		profile->histories = calloc(1, sizeof(*profile->histories));
	return profile->branch_kinds || profile->histories ? 0 : -ENOMEM;
}

static int add_samples(struct builder *builder, struct pl_diag *diag)
{
	static const struct pl_sink sink = {
		.stage = "adding up samples",
		.sample = take_sample,
		.commit = number_batch,
		.expect = expect_sample,
	};
	struct pl_profile *profile = builder->profile;
	int err = pl_per_worker_alloc(&builder->workers);

	err = err ?: pl_session_feed(profile->session, &sink, builder, diag);
	pl_progress_clear(diag);
	pl_for_each_worker(worker, &builder->workers) {
		err = err ?: flush_batch(worker);
		end_worker(profile, worker);
	}
	err = err ?: pl_stack_table_list(profile->table, &profile->stacks);
	if (!err && profile->histories)
		err = pl_histories_start(profile->histories, &profile->stacks, nr_values(profile));
	pl_for_each_worker(worker, &builder->workers) {
		err = err ?: pl_histories_merge(profile->histories, &worker->histories);
		pl_histories_free(&worker->histories);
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
	profile->details_at = profile->keys.nr;
	profile->table = pl_stack_table_new(nr_values(profile));
	if (!profile->table || prepare_branches(profile))
		return -ENOMEM;
	err = pl_events_choose(&profile->events, session, &options->events, diag);
	err = err ?: prepare_keys(&builder, diag);
	err = err ?: add_samples(&builder, diag);
	pl_tracepoints_close(builder.tracepoints);
	return err;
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
	if (profile->histories)
		pl_histories_free(profile->histories);
	free(profile->histories);
	profile->histories = NULL;
	free(profile->branch_kinds);
	profile->branch_kinds = NULL;
}

bool pl_profile_takes_frame(const struct pl_profile *profile, const struct pl_frame *frame)
{
	const struct pl_filter *filter = profile->session->options.filter;
	const char *part = profile->options.symbol_part;

	if (part && (!frame->symbol || !strstr(frame->symbol->name, part)))
		return false;
	/* The filters have chosen the samples, whose branches may go anywhere. */
	if (profile->options.branches == PL_BRANCHES_COUNTED)
		return true;
	return !pl_filter_needs_frame(filter) || pl_filter_takes_frame(filter, frame);
}

int pl_profile_make_relative(struct pl_profile *profile)
{
	enum { UNKNOWN, TAKEN, REFUSED };
	u8 *verdicts __autofree = calloc(pl_profile_nr_ids(profile) + 1, 1);

	if (!verdicts)
		return -ENOMEM;
	pl_vec_for_each(event, &profile->events) {
		event->filtered_out = event->total.period;
		event->total = (struct pl_weight){};
	}
	pl_vec_for_each(stack, &profile->stacks) {
		struct pl_profile_event *event = &profile->events.at[(*stack)->event];
		const struct pl_frame *leaf = pl_profile_frame(profile, (*stack)->leaf);

		if (verdicts[leaf->id] == UNKNOWN)
			verdicts[leaf->id] = pl_profile_takes_frame(profile, leaf) ? TAKEN :
										     REFUSED;
		if (verdicts[leaf->id] == REFUSED)
			continue;
		pl_weight_add(&event->total, (*stack)->weight);
		event->filtered_out -= (*stack)->weight.period;
	}
	return 0;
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
