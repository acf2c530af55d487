// SPDX-License-Identifier: GPL-2.0-only
#include "util/profile/trace-source.h"

struct trace_source {
	struct pl_sample_source base;	/* first */
	struct pl_trace *trace;
	struct pl_itrace itrace;
	struct pl_event events[PL_ITRACE_NR_EVENTS];
};

struct feed {
	const struct trace_source *source;
	const struct pl_session *session;
	const struct pl_sink *sink;
	void *context;
};

/* An operation in the shape of a sample. */
struct op_sample {
	struct pl_sample sample;
	struct pl_sampled sampled;
};

static void make_sample(struct op_sample *as_sample, const struct pl_traced_op *op)
{
	pl_traced_op_sample(op, &as_sample->sample);
	as_sample->sampled = (struct pl_sampled){
		.sample = &as_sample->sample,
		.cpumode = op->cpumode,
		.moment = op->moment,
	};
}

static int synthesise(void *context, unsigned int worker, const struct pl_traced_op *op,
		      struct pl_diag *diag)
{
	const struct feed *feed = context;
	const struct pl_itrace *itrace = &feed->source->itrace;
	u32 events = pl_traced_op_events(feed->source->trace, op, itrace);
	struct pl_trace_branches branches;
	struct op_sample as_sample;
	int err = 0;

	if (events)
		make_sample(&as_sample, op);
	for (; !err && events; events &= events - 1) {
		enum pl_itrace_event event = __builtin_ctz(events);

		as_sample.sampled.event = &feed->source->events[event];
		feed->source->trace->ops->synthesise(op, itrace, event, &as_sample.sample,
						     &branches);
		err = feed->sink->sample(feed->context, worker, &as_sample.sampled, diag);
	}
	return err;
}

static void announce(void *context, unsigned int worker, const struct pl_traced_op *op)
{
	const struct feed *feed = context;
	u32 events = pl_traced_op_events(feed->source->trace, op, &feed->source->itrace);
	struct op_sample as_sample;

	if (!events)
		return;
	make_sample(&as_sample, op);
	as_sample.sampled.event = &feed->source->events[__builtin_ctz(events)];
	feed->sink->expect(feed->context, worker, &as_sample.sampled);
}

static int pass_on_record(void *context, unsigned int worker, const struct pl_record *record,
			  struct pl_diag *diag)
{
	const struct feed *feed = context;

	return pl_feed_record(feed->session, feed->sink, feed->context, worker, record, diag);
}

static int pass_on_commit(void *context, unsigned int worker, struct pl_diag *diag)
{
	const struct feed *feed = context;

	return feed->sink->commit(feed->context, worker, diag);
}

static int feed_samples(struct pl_sample_source *base, struct pl_session *session,
			const struct pl_sink *sink, void *context, struct pl_diag *diag)
{
	struct trace_source *source = (struct trace_source *)base;
	struct feed feed = {
		.source = source, .session = session, .sink = sink, .context = context,
	};
	struct pl_trace_pass pass = {
		.base = { .stage = sink->stage, .commit = sink->commit ? pass_on_commit : NULL },
		/* A period needs the operations' numbers, which only that order gives. */
		.in_time_order = sink->in_time_order || source->itrace.period > 1,
		.op = synthesise,
		.expect = sink->expect ? announce : NULL,
	};
	int err = 0;

	/* Samples that read counters depend on each other, and so take a pass of their own. */
	if (sink->in_time_order && !(pl_session_sample_types(session) & PERF_SAMPLE_READ))
		pass.base.record = pass_on_record;
	else
		err = pl_feed_recorded(session, sink, context, diag);
	if (err)
		return err;
	return pl_trace_run(source->trace, &pass, &feed, diag);
}

static void warn_of_losses(struct pl_sample_source *base, struct pl_diag *diag)
{
	pl_trace_warn(((struct trace_source *)base)->trace, diag);
}

static void free_source(struct pl_sample_source *base)
{
	struct trace_source *source = (struct trace_source *)base;

	for (size_t i = 0; i < ARRAY_SIZE(source->events); i++)
		free(source->events[i].name);
	pl_trace_free(source->trace);
	free(source);
}

static int add_events(struct trace_source *source, struct pl_session *session)
{
	const struct pl_trace *trace = source->trace;
	struct pl_attr pmu = trace->event ? trace->event->attr : (struct pl_attr){};

	for (u32 wanted = pl_itrace_events(&source->itrace); wanted; wanted &= wanted - 1) {
		enum pl_itrace_event kind = __builtin_ctz(wanted);
		struct pl_event *event = &source->events[kind];

		*event = (struct pl_event){
			.attr = pl_itrace_event_attr(&source->itrace, kind, &pmu, trace->is_timed),
			.name = strdup(pl_itrace_event_name(kind)),
			.leader = event,
			.nr_members = 1,
		};
		if (!event->name || pl_session_add_event(session, event))
			return -ENOMEM;
	}
	return 0;
}

int pl_session_add_trace(struct pl_session *session, const struct pl_itrace *itrace,
			 struct pl_diag *diag)
{
	struct trace_source *source = calloc(1, sizeof(*source));
	int err;

	if (!source)
		return -ENOMEM;
	source->base = (struct pl_sample_source){
		.feed = feed_samples, .warn = warn_of_losses, .free = free_source,
	};
	source->itrace = *itrace;
	err = pl_trace_open(&source->trace, &session->timeline, diag);
	if (err || !source->trace) {
		free_source(&source->base);
		return err;
	}
	session->source = &source->base;
	err = pl_itrace_check(itrace, diag);
	return err ?: add_events(source, session);
}

struct pl_trace *pl_session_trace(const struct pl_session *session)
{
	struct pl_sample_source *source = session->source;

	if (!source || source->feed != feed_samples)
		return NULL;
	return ((struct trace_source *)source)->trace;
}
