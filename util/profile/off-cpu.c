// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/data/pass.h"
#include "util/profile/held.h"
#include "util/profile/off-cpu.h"
#include "util/profile/unwind.h"

struct off_cpu_source {
	struct pl_sample_source base;		/* first */
	const struct pl_recording *rec;
	const struct pl_event *switches;	/* the event that samples each switch; or NULL */
	struct pl_event event;
	u64 time, time_without_stack;		/* of the waits in the last pass */
};

struct thread {
	s64 tid;
	enum { RUNNING, WAITING, ENDED } state;
	struct pl_sample_id since;	/* of the record that began the wait */
	u64 offset;			/* of that record */
	struct pl_buffer sample;	/* the record of the sample at its last switch; or empty */
};

struct feed {
	struct off_cpu_source *source;
	const struct pl_session *session;
	const struct pl_sink *sink;
	void *context;
	struct pl_table threads;
	u64 last_time;
	PL_PER_WORKER(struct pl_held) held;
};

static bool find_user_pc(const struct off_cpu_source *source, const struct pl_sample *sample,
			 u64 *pc)
{
	const struct pl_attr *attr = &source->event.attr;
	const struct pl_frame_abi *abi;

	if (!pl_event_dumps_stack(&source->event) || !pl_can_unwind(source->rec))
		return false;
	abi = pl_arch_find(pl_header_string(&source->rec->header, HEADER_ARCH))->frame_abi;
	return pl_regs_get(&sample->user_regs, attr->sample_regs_user, abi->perf_numbers[abi->pc],
			   pc);
}

/*
 * Every switch happens in the same function of the kernel, which tells nothing. As in perf's own
 * offcpu-time, a wait belongs to the user's function that went into the kernel.
 */
static bool keep_user_part(const struct off_cpu_source *source, struct pl_sample *sample)
{
	struct pl_words *chain = &sample->callchain;

	for (u32 i = 0; i + 1 < chain->nr; i++) {
		if (pl_word(chain, i) != PERF_CONTEXT_USER)
			continue;
		sample->ip = pl_word(chain, i + 1);
		chain->data += i * sizeof(u64);
		chain->nr -= i;
		return true;
	}
	if (!find_user_pc(source, sample, &sample->ip))
		return false;
	chain->nr = 0;
	return true;
}

static int end_wait(struct feed *feed, unsigned int worker, struct thread *thread, u64 time,
		    struct pl_diag *diag)
{
	struct off_cpu_source *source = feed->source;
	struct pl_sample sample = { .ip = PL_CHAIN_THREAD_MARK | (u32)thread->tid };
	struct pl_sampled sampled = { .sample = &sample, .cpumode = PERF_RECORD_MISC_USER };
	bool has_stack = thread->sample.size;

	if (has_stack) {
		struct pl_record record = pl_record_at(thread->sample.data, thread->offset,
						       source->rec->header.swap);
		int err = pl_recording_sample(source->rec, &record, &sampled.event, &sample, diag);

		if (err)
			return err;
		if (!keep_user_part(source, &sample))
			sampled.cpumode = record.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	}
	sample.id = thread->since;
	sample.period = pl_sub_saturating(time, thread->since.time);
	sampled.event = &source->event;
	sampled.moment = pl_timeline_moment(&feed->session->timeline, sample.id.time,
					    thread->offset);
	source->time += sample.period;
	source->time_without_stack += has_stack ? 0 : sample.period;
	return feed->sink->sample(feed->context, worker, &sampled, diag);
}

/* Returns NULL without memory. */
static struct thread *thread_of(struct feed *feed, s64 tid)
{
	return pl_table_add(&feed->threads, &tid);
}

static int take_sample(struct feed *feed, const struct pl_record *record, struct pl_diag *diag)
{
	const struct pl_event *event;
	struct pl_sample sample;
	struct thread *thread;
	int err = pl_recording_sample(feed->source->rec, record, &event, &sample, diag);

	if (err)
		return err;
	feed->last_time = max(feed->last_time, sample.id.time);
	if (event != feed->source->switches)
		return 0;
	thread = thread_of(feed, sample.id.tid);
	if (!thread)
		return -ENOMEM;
	/* If it seems to be waiting still, the record that said otherwise was lost. */
	if (thread->state == WAITING)
		thread->state = RUNNING;
	thread->sample.size = 0;
	pl_put_bytes(&thread->sample, record->data, record->size);
	return pl_buffer_status(&thread->sample);
}

static int take_switch(struct feed *feed, unsigned int worker, const struct pl_body *body,
		       u64 offset, struct pl_diag *diag)
{
	struct thread *thread = thread_of(feed, body->id.tid);
	int err = 0;

	if (!thread)
		return -ENOMEM;
	if (!(body->misc & PERF_RECORD_MISC_SWITCH_OUT)) {
		if (thread->state == WAITING) {
			err = end_wait(feed, worker, thread, body->id.time, diag);
			thread->state = RUNNING;
		}
		thread->sample.size = 0;
	} else if (thread->state == RUNNING &&
		   !(body->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)) {
		thread->state = WAITING;
		thread->since = body->id;
		thread->offset = offset;
	}
	return err;
}

/*
 * A thread is switched out once more after its end, and its number may be used again: by a new
 * thread or, if it was the leader, by the one whose exec ended it.
 */
static int take_task(struct feed *feed, const struct pl_body *body, s32 tid)
{
	struct thread *thread = thread_of(feed, tid);

	if (!thread)
		return -ENOMEM;
	thread->state = body->type == PERF_RECORD_EXIT ? ENDED : RUNNING;
	pl_buffer_free(&thread->sample);
	return 0;
}

static int take_record(struct feed *feed, unsigned int worker, const struct pl_record *record,
		       struct pl_diag *diag)
{
	struct pl_body body;
	int err;

	if (record->type == PERF_RECORD_SAMPLE)
		return take_sample(feed, record, diag);
	err = pl_recording_body(feed->source->rec, record, NULL, &body, diag);
	if (err)
		return err;
	feed->last_time = max(feed->last_time, body.id.time);
	if (body.type == PERF_RECORD_FORK || body.type == PERF_RECORD_EXIT)
		return take_task(feed, &body, body.task.tid);
	if (body.type == PERF_RECORD_COMM && (body.misc & PERF_RECORD_MISC_COMM_EXEC))
		return take_task(feed, &body, body.comm.tid);
	/* Thread 0 stands for an idle CPU, and -1 for a thread that has ended. */
	if (body.type == PERF_RECORD_COMM || body.id.tid <= 0)
		return 0;
	return take_switch(feed, worker, &body, record->offset, diag);
}

/* What a record means depends on those before it, so each is kept until its batch's turn. */
static int hold(void *context, unsigned int worker, const struct pl_record *record,
		struct pl_diag *diag)
{
	struct feed *feed = context;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_COMM:
		return pl_hold_record(pl_per_worker(&feed->held, worker), record);
	default:
		return 0;
	}
}

static int commit(const struct feed *feed, unsigned int worker, struct pl_diag *diag)
{
	return feed->sink->commit ? feed->sink->commit(feed->context, worker, diag) : 0;
}

static int take_held(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct feed *feed = context;
	struct pl_held *held = pl_per_worker(&feed->held, worker);
	struct pl_record record;
	int err = pl_held_status(held);

	while (!err && pl_next_held(held, feed->source->rec, &record))
		err = take_record(feed, worker, &record, diag);
	pl_held_clear(held);
	return err ?: commit(feed, worker, diag);
}

static int feed_waits(struct pl_sample_source *base, struct pl_session *session,
		      const struct pl_sink *sink, void *context, struct pl_diag *diag)
{
	const struct pl_pass pass = { .stage = sink->stage, .record = hold, .commit = take_held };
	struct feed feed = {
		.source = (struct off_cpu_source *)base,
		.session = session,
		.sink = sink,
		.context = context,
		.threads = PL_TABLE(struct thread, tid),
	};
	int err = pl_per_worker_alloc(&feed.held);

	feed.source->time = 0;
	feed.source->time_without_stack = 0;
	err = err ?: pl_pass_in_time_order(&session->rec, &pass, &feed, diag);
	pl_table_for_each(struct thread, thread, &feed.threads) {
		if (!err && thread->state == WAITING && thread->since.time < feed.last_time)
			err = end_wait(&feed, 0, thread, feed.last_time, diag);
		pl_buffer_free(&thread->sample);
	}
	err = err ?: commit(&feed, 0, diag);
	pl_table_free(&feed.threads);
	pl_for_each_worker(held, &feed.held)
		pl_held_free(held);
	pl_per_worker_free(&feed.held);
	return err;
}

static int keep_timed(void *context, unsigned int worker, const struct pl_sampled *sampled,
		      struct pl_diag *diag)
{
	const struct feed *feed = context;

	if (!sampled->event->is_off_cpu)
		return 0;
	return feed->sink->sample(feed->context, worker, sampled, diag);
}

static int commit_timed(void *context, unsigned int worker, struct pl_diag *diag)
{
	return commit(context, worker, diag);
}

/* perf's own --off-cpu has timed the waits already. */
static int feed_timed(struct pl_sample_source *base, struct pl_session *session,
		      const struct pl_sink *sink, void *context, struct pl_diag *diag)
{
	struct feed feed = { .sink = sink, .context = context };
	const struct pl_sink only_timed = {
		.stage = sink->stage,
		.in_time_order = sink->in_time_order,
		.sample = keep_timed,
		.commit = commit_timed,
	};

	return pl_feed_recorded(session, &only_timed, &feed, diag);
}

static void warn_of_stacks(struct pl_sample_source *base, struct pl_diag *diag)
{
	const struct off_cpu_source *source = (struct off_cpu_source *)base;
	const char *path = source->rec->file.path;

	if (source->time_without_stack <= source->time / 100)
		return;
	if (!source->switches)
		pl_warn(diag, PL_WARN_OFF_CPU_NO_STACKS,
			"%s: waits are shown by thread, since no stack was sampled at the switches; those happen in the kernel, so run 'perf-lite record --off-cpu' as root, or with kernel.perf_event_paranoid at 1",
			path);
	else
		pl_warn(diag, PL_WARN_OFF_CPU_NO_STACKS,
			"%s: %.3f of %.3f seconds of waiting are shown by thread, since those waits began before the recording did, or their switches were not sampled",
			path, source->time_without_stack / 1e9, source->time / 1e9);
}

static void free_source(struct pl_sample_source *base)
{
	struct off_cpu_source *source = (struct off_cpu_source *)base;

	free(source->event.name);
	free(source);
}

static bool samples_switches(const struct pl_event *event)
{
	const struct pl_attr *attr = &event->attr;

	if (attr->type == PERF_TYPE_TRACEPOINT)
		return pl_starts_with(event->name, "sched:sched_switch");
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES &&
	       !pl_attr_has(attr, PL_ATTR_EXCLUDE_KERNEL);
}

/* @model has the fields that the waits take over. */
static int add_event(struct off_cpu_source *source, struct pl_session *session,
		     const struct pl_event *model)
{
	struct pl_event *event = &source->event;

	*event = (struct pl_event){
		.attr = model->attr,
		.name = strdup(PL_OFF_CPU_EVENT),
		.is_off_cpu = true,
		.leader = event,
		.nr_members = 1,
	};
	event->attr.type = PERF_TYPE_SOFTWARE;
	event->attr.config = PERF_COUNT_SW_BPF_OUTPUT;
	event->attr.sample_type &= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
				   PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
				   PERF_SAMPLE_STACK_USER;
	event->attr.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD;
	return event->name ? pl_session_add_event(session, event) : -ENOMEM;
}

int pl_session_add_off_cpu(struct pl_session *session, struct pl_diag *diag)
{
	const struct pl_evlist *evlist = &session->rec.header.evlist;
	struct off_cpu_source *source = calloc(1, sizeof(*source));
	const struct pl_event *tracker = NULL;

	if (!source)
		return -ENOMEM;
	source->rec = &session->rec;
	source->base = (struct pl_sample_source){
		.feed = feed_waits,
		.warn = warn_of_stacks,
		.free = free_source,
	};
	session->source = &source->base;
	pl_vec_for_each(event, &evlist->events) {
		if ((*event)->is_off_cpu)
			source->base.feed = feed_timed;
		if (pl_attr_has(&(*event)->attr, PL_ATTR_CONTEXT_SWITCH))
			tracker = *event;
		if (!source->switches && samples_switches(*event))
			source->switches = *event;
	}
	if (source->base.feed == feed_timed)
		return 0;
	if (!tracker || !pl_evlist_is_timed(evlist))
		return pl_fail_refused(diag, "%s does not say when its threads waited; record with 'perf-lite record --off-cpu', or 'perf record -e sched:sched_switch --switch-events -g'",
				       session->rec.file.path);
	return add_event(source, session, source->switches ?: tracker);
}
