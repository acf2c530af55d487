// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gathers every sample, tracepoint and wait, thread by thread. Workers name the frames of a batch
 * in parallel; its stacks are then numbered in the batch's turn.
 */
#include "util/base/text.h"
#include "util/output/export/firefox.h"
#include "util/profile/chain.h"
#include "util/profile/off-cpu.h"
#include "util/profile/tracepoint.h"

/* Older perf record --off-cpu sums the waits by stack, and gives the sums times from here on. */
#define SUMMED_WAITS_TIME (~0ULL << 32)

struct pending {
	struct pl_ff_thread_key thread;
	const char *name, *process_name;
	u64 time;
	struct pl_ff_sample sample;	/* its ->text is still an offset in the worker's */
	u32 depth;
};

struct worker {
	struct pl_resolver *resolver;
	PL_VEC(struct pending) batch;
	PL_VEC(u32) points;		/* of each sample in turn, outermost first */
	struct pl_buffer texts;
};

struct gatherer {
	struct pl_ff_profile *profile;
	struct pl_tracepoints *tracepoints;
	PL_PER_WORKER(struct worker) workers;
};

static bool is_tracepoint(const struct pl_event *event)
{
	return event->attr.type == PERF_TYPE_TRACEPOINT;
}

static int keep_points(struct worker *worker)
{
	const struct pl_link *links = worker->resolver->chain.at;
	size_t nr = worker->resolver->chain.nr;
	bool is_call = false;

	if (pl_vec_reserve(&worker->points, worker->points.nr + nr))
		return -ENOMEM;
	worker->points.nr += nr;
	for (size_t i = 0; i < nr; i++) {
		/* A frame below the kernel's was interrupted, and made no call. */
		if (i && !(links[i - 1].flags & PL_LINK_INLINED))
			is_call = !((links[i - 1].flags ^ links[i].flags) & PL_LINK_KERNEL);
		worker->points.at[worker->points.nr - 1 - i] = pl_ff_point(links[i].id, is_call);
	}
	return 0;
}

static int keep_sample(struct gatherer *gatherer, struct worker *worker, u32 event)
{
	const struct pl_resolver *resolver = worker->resolver;
	const struct pl_sampled *sampled = resolver->sampled;
	const struct pl_sample *sample = sampled->sample;
	struct pending pending = {
		.thread = { .pid = sample->id.pid, .tid = sample->id.tid },
		.name = resolver->comm,
		.process_name = resolver->process_comm,
		.time = sample->id.time,
		.sample = { .period = sample->period, .event = event, .text = PL_FF_NONE },
		.depth = resolver->chain.nr,
	};

	if (sampled->event->is_off_cpu) {
		bool is_perfs = sampled->event->attr.sample_type & PERF_SAMPLE_RAW;

		pending.sample.is_marker = pending.time < SUMMED_WAITS_TIME;
		/* perf's own sample of a wait is written when the wait ends. */
		if (pending.sample.is_marker && is_perfs)
			pending.time = pl_sub_saturating(pending.time, sample->period);
	} else if (is_tracepoint(sampled->event)) {
		pending.sample.is_marker = true;
		pending.sample.text = worker->texts.size;
		pl_tracepoints_put_sample(gatherer->tracepoints, sampled->event, sample,
					  &worker->texts);
		pl_putc(&worker->texts, '\0');
	}
	if (worker->texts.failed || keep_points(worker))
		return -ENOMEM;
	return pl_vec_push(&worker->batch, pending);
}

static int take_sample(void *context, unsigned int number, const struct pl_sampled *sampled,
		       struct pl_diag *diag)
{
	struct gatherer *gatherer = context;
	struct worker *worker = pl_per_worker(&gatherer->workers, number);
	const struct pl_event *event = sampled->event;
	u32 counts_as = is_tracepoint(event) ? event->index : PL_FF_NONE;
	int ret;

	if (!event->is_off_cpu && !is_tracepoint(event)) {
		counts_as = gatherer->profile->events.at[event->index].counts_as;
		if (counts_as == PL_NO_EVENT)
			return 0;
	}
	if (unlikely(!worker->resolver)) {
		worker->resolver = pl_resolver_new(gatherer->profile->session);
		if (!worker->resolver)
			return -ENOMEM;
		pl_resolver_share(worker->resolver, PL_SHARE_ALL_BUT_LINES);
	}
	ret = pl_resolve_thread(worker->resolver, sampled);
	if (ret != PL_SAMPLE_SHOWN)
		return min(ret, 0);
	ret = pl_resolve_sample(worker->resolver, false, diag);
	if (ret <= 0)
		return ret;
	ret = pl_resolve_chain(worker->resolver, diag);
	ret = ret ?: pl_start_chain_at_leaf(worker->resolver, diag);
	return ret ?: keep_sample(gatherer, worker, counts_as);
}

static void expect_sample(void *context, unsigned int number, const struct pl_sampled *sampled)
{
	struct gatherer *gatherer = context;
	struct pl_resolver *resolver = pl_per_worker(&gatherer->workers, number)->resolver;

	if (resolver)
		pl_resolver_expect(resolver, sampled, true);
}

static int find_stack(struct pl_ff_tables *tables, struct pl_ff_thread *thread, const u32 *points,
		      u32 depth, u32 *stack, struct pl_diag *diag)
{
	size_t at = 0, most = min(thread->last.nr, depth);
	int err = pl_vec_reserve(&thread->last, depth);

	while (at < most && thread->last.at[at].point == points[at])
		at++;
	*stack = at ? thread->last.at[at - 1].stack : PL_FF_NONE;
	for (; !err && at < depth; at++) {
		err = pl_ff_push_point(tables, points[at], stack, diag);
		thread->last.at[at] = (struct pl_ff_step){ .point = points[at], .stack = *stack };
	}
	thread->last.nr = at;
	return err;
}

static void count_sample(struct pl_ff_profile *profile, const struct pending *pending)
{
	const struct pl_ff_sample *sample = &pending->sample;
	bool is_wait = sample->event == PL_FF_NONE;

	if (!is_wait)
		pl_weight_add(&profile->events.at[sample->event].total,
			      (struct pl_weight){ .count = 1, .period = sample->period });
	if (is_wait && !sample->is_marker)
		return;
	profile->start = min(profile->start, pending->time);
	profile->end = max(profile->end, pending->time + (is_wait ? sample->period : 0));
}

static int add_sample(struct pl_ff_profile *profile, const struct worker *worker,
		      const struct pending *pending, const u32 *points, struct pl_diag *diag)
{
	struct pl_ff_thread *thread = pl_table_add(&profile->threads, &pending->thread);
	struct pl_keyed place = { .key = pending->time, .value = profile->samples.nr };
	struct pl_ff_tables *tables = &profile->tables;
	struct pl_ff_sample sample = pending->sample;
	int err;

	if (!thread)
		return -ENOMEM;
	if (pending->time >= thread->named_at) {
		thread->name = pending->name;
		thread->process_name = pending->process_name;
		thread->named_at = pending->time;
	}
	count_sample(profile, pending);
	err = find_stack(tables, thread, points, pending->depth, &sample.stack, diag);
	if (!err && sample.event == PL_FF_NONE)
		err = pl_ff_push_waiting(tables, &sample.stack);
	if (!err && sample.text != PL_FF_NONE)
		err = pl_ff_add_string(tables, (const char *)worker->texts.data + sample.text,
				       &sample.text);
	err = err ?: pl_vec_push(&profile->samples, sample);
	return err ?: pl_vec_push(&thread->samples, place);
}

static int add_batch(void *context, unsigned int number, struct pl_diag *diag)
{
	struct gatherer *gatherer = context;
	struct worker *worker = pl_per_worker(&gatherer->workers, number);
	size_t first_point = 0;
	int err = 0;

	pl_vec_for_each(pending, &worker->batch) {
		err = err ?: add_sample(gatherer->profile, worker, pending,
					worker->points.at + first_point, diag);
		first_point += pending->depth;
	}
	worker->batch.nr = 0;
	worker->points.nr = 0;
	worker->texts.size = 0;
	return err;
}

static int run_pass(struct gatherer *gatherer, struct pl_diag *diag)
{
	static const struct pl_sink sink = {
		.stage = "gathering samples",
		.sample = take_sample,
		.commit = add_batch,
		.expect = expect_sample,
	};
	int err = pl_per_worker_alloc(&gatherer->workers);

	err = err ?: pl_session_feed(gatherer->profile->session, &sink, gatherer, diag);
	pl_progress_clear(diag);
	pl_for_each_worker(worker, &gatherer->workers) {
		pl_resolver_free(worker->resolver);
		pl_vec_free(&worker->batch);
		pl_vec_free(&worker->points);
		pl_buffer_free(&worker->texts);
	}
	pl_per_worker_free(&gatherer->workers);
	return err;
}

/* Waits take a second pass, unless perf has made samples of them. */
static bool needs_pass_for_waits(const struct pl_ff_profile *profile)
{
	const struct pl_evlist *evlist = &profile->session->rec.header.evlist;
	bool has_switches = false;

	pl_vec_for_each(event, &evlist->events) {
		if ((*event)->is_off_cpu)
			return false;
		has_switches |= pl_attr_has(&(*event)->attr, PL_ATTR_CONTEXT_SWITCH);
	}
	/* A hardware trace has switch records to tell its threads apart, and is the only source. */
	if (profile->session->source)
		return false;
	return profile->options->with_waits || (has_switches && pl_evlist_is_timed(evlist));
}

static int gather(struct pl_ff_profile *profile, struct pl_diag *diag)
{
	struct pl_session *session = profile->session;
	struct gatherer gatherer = { .profile = profile };
	int err = pl_tracepoints_open(&gatherer.tracepoints, &session->rec.header,
				      session->rec.file.path, diag);

	err = err ?: pl_tracepoints_set_resolver(gatherer.tracepoints, pl_session_kernel_function,
						 session);
	err = err ?: run_pass(&gatherer, diag);
	if (!err && needs_pass_for_waits(profile)) {
		err = pl_session_add_off_cpu(session, diag);
		err = err ?: run_pass(&gatherer, diag);
	}
	pl_tracepoints_close(gatherer.tracepoints);
	return err;
}

/* The first event with samples; a tracepoint only if there is no other. */
static const struct pl_profile_event *first_sampled(const struct pl_profile_events *events)
{
	const struct pl_profile_event *tracepoint = NULL;

	pl_vec_for_each(event, events) {
		if (!event->total.count || event->counts_as == PL_NO_EVENT)
			continue;
		if (!is_tracepoint(event->event))
			return event;
		tracepoint = tracepoint ?: event;
	}
	return tracepoint;
}

static int choose_samples(struct pl_ff_profile *profile, struct pl_diag *diag)
{
	const struct pl_recording *rec = &profile->session->rec;
	const struct pl_profile empty = { .session = profile->session };

	if (!profile->samples.nr)
		return pl_profile_check_samples(&empty, diag);
	profile->shown = first_sampled(&profile->events);
	profile->shows_waits = profile->options->with_waits || !profile->shown;
	profile->start = min(profile->start, profile->end);
	if (!profile->shown)
		return 0;
	if (!(profile->shown->event->attr.sample_type & PERF_SAMPLE_TIME))
		return pl_fail_refused(diag,
				       "%s: its samples have no times, which a timeline needs; record with -T, or export a flame graph",
				       rec->file.path);
	return pl_events_note_others(&profile->events, profile->shown, diag);
}

static int sort_samples(struct pl_ff_thread *thread)
{
	for (size_t i = 1; i < thread->samples.nr; i++) {
		if (thread->samples.at[i].key < thread->samples.at[i - 1].key)
			return pl_sort_keyed(thread->samples.at, thread->samples.nr);
	}
	return 0;
}

static void free_profile(struct pl_ff_profile *profile)
{
	pl_table_for_each(struct pl_ff_thread, thread, &profile->threads) {
		pl_vec_free(&thread->samples);
		pl_vec_free(&thread->last);
	}
	pl_table_free(&profile->threads);
	pl_vec_free(&profile->samples);
	pl_vec_free(&profile->events);
	pl_ff_tables_free(&profile->tables);
}

int pl_write_firefox(struct pl_session *session, const struct pl_export_options *options,
		     struct pl_outfile *out, struct pl_diag *diag)
{
	const struct pl_event_choice choice = { .name = options->event, .joins_cores = true };
	struct pl_ff_profile profile = {
		.session = session,
		.options = options,
		.threads = PL_TABLE(struct pl_ff_thread, key),
		.start = UINT64_MAX,
	};
	int err = pl_events_choose(&profile.events, session, &choice, diag);

	pl_ff_tables_init(&profile.tables, &session->frames, options->inlines);
	err = err ?: gather(&profile, diag);
	if (!err)
		pl_session_warn(session, diag);
	err = err ?: choose_samples(&profile, diag);
	pl_table_for_each(struct pl_ff_thread, thread, &profile.threads)
		err = err ?: sort_samples(thread);
	err = err ?: pl_ff_write_json(&profile, out, diag);
	free_profile(&profile);
	return err;
}
