// SPDX-License-Identifier: GPL-2.0-only
/* The samples that a recording holds as records. */
#include "util/data/pass.h"
#include "util/profile/held.h"
#include "util/profile/session.h"

/* A counter's last reading. An inherited one counts for each thread apart. */
struct counter {
	struct counter_key {
		u64 id;
		s64 tid;
	} key;
	u64 value;
};

#define QUEUE_LENGTH		4
#define MAX_QUEUED_SIZE		1024

/* Samples that the sink has been told to expect. They are copies: records do not last. */
struct queue {
	size_t nr_added, nr_taken;
	struct queued {
		struct pl_sampled sampled;
		struct pl_sample sample;
		u8 record[MAX_QUEUED_SIZE];
	} at[QUEUE_LENGTH];
};

struct worker {
	struct queue queue;
	struct pl_held held;
};

struct feed {
	const struct pl_session *session;
	const struct pl_sink *sink;
	void *context;
	struct pl_table *counters;
	PL_PER_WORKER(struct worker) workers;
};

static int deliver_counters(struct feed *feed, unsigned int worker, struct pl_sampled *sampled,
			    struct pl_sample *sample, struct pl_diag *diag)
{
	const struct pl_attr *attr = &sampled->event->attr;
	u64 nr = attr->read_format & PERF_FORMAT_GROUP ? sample->read.nr : 1;
	int err = 0;

	for (u64 i = 0; !err && i < nr; i++) {
		struct pl_read_value read = pl_read_value(&sample->read, attr->read_format, i);
		struct counter_key key = {
			.id = read.id,
			.tid = pl_attr_has(attr, PL_ATTR_INHERIT) ? sample->id.tid : 0,
		};
		struct counter *counter;

		sampled->event = pl_evlist_by_id(&feed->session->rec.header.evlist, read.id);
		if (!sampled->event)
			return pl_recording_fail(&feed->session->rec, sampled->moment.offset, diag,
						 "a sample reads a counter that belongs to no event");
		counter = pl_table_add(feed->counters, &key);
		if (!counter)
			return -ENOMEM;
		sample->period = read.value - counter->value;
		counter->value = read.value;
		if (sample->period)
			err = feed->sink->sample(feed->context, worker, sampled, diag);
	}
	return err;
}

static inline int decode(const struct pl_session *session, const struct pl_record *record,
			 struct pl_sampled *sampled, struct pl_sample *sample, struct pl_diag *diag)
{
	int err = pl_recording_sample(&session->rec, record, &sampled->event, sample, diag);

	if (err)
		return err;
	sampled->sample = sample;
	sampled->cpumode = pl_sample_cpumode(sampled->event, record);
	sampled->moment = pl_timeline_moment(&session->timeline, sample->id.time, record->offset);
	return 0;
}

static int deliver(void *context, unsigned int worker, const struct pl_record *record,
		   struct pl_diag *diag)
{
	struct feed *feed = context;
	const struct pl_sink *sink = feed->sink;
	struct pl_sampled sampled;
	struct pl_sample sample;
	int err;

	if (record->type != PERF_RECORD_SAMPLE)
		return sink->record ? sink->record(feed->context, worker, record, diag) : 0;
	err = decode(feed->session, record, &sampled, &sample, diag);
	if (unlikely(sink->sees_sample_records) && !err)
		err = sink->record(feed->context, worker, record, diag);
	if (err)
		return err;
	if (unlikely(pl_event_has_readings(sampled.event)))
		return deliver_counters(feed, worker, &sampled, &sample, diag);
	return sink->sample(feed->context, worker, &sampled, diag);
}

static int commit(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct feed *feed = context;

	return feed->sink->commit ? feed->sink->commit(feed->context, worker, diag) : 0;
}

/* Leaves at most @rest; and none after a failure, since nothing may follow that. */
static inline int drain(struct feed *feed, unsigned int worker, size_t rest, struct pl_diag *diag)
{
	struct queue *queue = &pl_per_worker(&feed->workers, worker)->queue;

	while (queue->nr_added - queue->nr_taken > rest) {
		const struct queued *next = &queue->at[queue->nr_taken++ % QUEUE_LENGTH];
		int err = feed->sink->sample(feed->context, worker, &next->sampled, diag);

		if (err) {
			queue->nr_taken = queue->nr_added;
			return err;
		}
	}
	return 0;
}

static int enqueue(void *context, unsigned int worker, const struct pl_record *record,
		   struct pl_diag *diag)
{
	struct feed *feed = context;
	struct queue *queue = &pl_per_worker(&feed->workers, worker)->queue;
	struct queued *last = &queue->at[queue->nr_added % QUEUE_LENGTH];
	struct pl_record copy;
	int err;

	if (record->type != PERF_RECORD_SAMPLE || record->size > MAX_QUEUED_SIZE)
		return drain(feed, worker, 0, diag) ?: deliver(feed, worker, record, diag);
	/* GCC would inline a memcpy() of a bounded size as "rep movs", which is slow to start. */
	memmove(last->record, record->data, record->size);
	copy = pl_record_at(last->record, record->offset, feed->session->rec.header.swap);
	err = decode(feed->session, &copy, &last->sampled, &last->sample, diag);
	if (err)
		return err;
	queue->nr_added++;
	feed->sink->expect(feed->context, worker, &last->sampled);
	return drain(feed, worker, QUEUE_LENGTH - 1, diag);
}

static int commit_queued(void *context, unsigned int worker, struct pl_diag *diag)
{
	int err = drain(context, worker, 0, diag);

	return commit(context, worker, diag) ?: err;
}

/*
 * The period of a sample that reads counters is the step from the reading before it. Such samples
 * cannot be handled in parallel, so a batch's records are held until it is committed.
 */
static int hold(void *context, unsigned int worker, const struct pl_record *record,
		struct pl_diag *diag)
{
	struct feed *feed = context;

	return pl_hold_record(&pl_per_worker(&feed->workers, worker)->held, record);
}

static int deliver_held(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct feed *feed = context;
	struct pl_held *held = &pl_per_worker(&feed->workers, worker)->held;
	struct pl_record record;
	int err = pl_held_status(held);

	while (!err && pl_next_held(held, &feed->session->rec, &record))
		err = deliver(feed, worker, &record, diag);
	pl_held_clear(held);
	return commit(feed, worker, diag) ?: err;
}

static bool reads_counters(const struct pl_session *session)
{
	pl_vec_for_each(event, &session->rec.header.evlist.events) {
		if (pl_event_has_readings(*event))
			return true;
	}
	return false;
}

int pl_feed_recorded(struct pl_session *session, const struct pl_sink *sink, void *context,
		     struct pl_diag *diag)
{
	struct feed feed = {
		.session = session,
		.sink = sink,
		.context = context,
		.counters = &session->readings,
	};
	struct pl_pass pass = { .stage = sink->stage, .record = deliver };
	int err = pl_per_worker_alloc(&feed.workers);

	if (err)
		return err;
	/* A pass over a file starts from the first readings again; a live batch goes on. */
	if (!session->live || !session->readings.nr) {
		pl_table_free(&session->readings);
		session->readings = PL_TABLE(struct counter, key);
	}
	if (reads_counters(session)) {
		pass.record = hold;
		pass.commit = deliver_held;
	} else if (sink->expect && !sink->sees_sample_records) {
		pass.record = enqueue;
		pass.commit = commit_queued;
	} else if (sink->commit) {
		pass.commit = commit;
	}
	if (sink->in_time_order || reads_counters(session))
		err = pl_pass_in_time_order(&session->rec, &pass, &feed, diag);
	else
		err = pl_pass_in_file_order(&session->rec, &pass, &feed, diag);
	pl_for_each_worker(worker, &feed.workers)
		pl_held_free(&worker->held);
	pl_per_worker_free(&feed.workers);
	return err;
}

int pl_feed_record(const struct pl_session *session, const struct pl_sink *sink, void *context,
		   unsigned int worker, const struct pl_record *record, struct pl_diag *diag)
{
	struct feed feed = { .session = session, .sink = sink, .context = context };

	return deliver(&feed, worker, record, diag);
}

int pl_session_feed(struct pl_session *session, const struct pl_sink *sink, void *context,
		    struct pl_diag *diag)
{
	if (session->source)
		return session->source->feed(session->source, session, sink, context, diag);
	return pl_feed_recorded(session, sink, context, diag);
}
