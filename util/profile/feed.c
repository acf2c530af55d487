// SPDX-License-Identifier: GPL-2.0-only
/* The samples that a recording holds as records. */
#include "util/data/pass.h"
#include "util/profile/session.h"

/* A counter's last reading. An inherited one counts for each thread apart. */
struct counter {
	struct counter_key {
		u64 id;
		s64 tid;
	} key;
	u64 value;
};

struct feed {
	const struct pl_session *session;
	const struct pl_sink *sink;
	void *context;
	struct pl_table counters;
	struct pl_buffer held[PL_MAX_WORKERS];	/* each record's offset, then its bytes */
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
			read.id, pl_attr_has(attr, PL_ATTR_INHERIT) ? sample->id.tid : 0,
		};
		struct counter *counter;

		sampled->event = pl_evlist_by_id(&feed->session->rec.header.evlist, read.id);
		if (!sampled->event)
			return pl_recording_fail(&feed->session->rec, sampled->moment.offset, diag,
						 "a sample reads a counter that belongs to no event");
		counter = pl_table_add(&feed->counters, &key);
		if (!counter)
			return -ENOMEM;
		sample->period = read.value - counter->value;
		counter->value = read.value;
		if (sample->period)
			err = feed->sink->sample(feed->context, worker, sampled, diag);
	}
	return err;
}

static bool reads_counters(const struct pl_event *event)
{
	return (event->attr.sample_type & PERF_SAMPLE_READ) &&
	       (event->attr.read_format & PERF_FORMAT_ID);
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
	err = pl_recording_sample(&feed->session->rec, record, &sampled.event, &sample, diag);
	if (err)
		return err;
	sampled.sample = &sample;
	sampled.cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	sampled.moment = pl_timeline_moment(&feed->session->timeline, sample.id.time,
					    record->offset);
	if (unlikely(reads_counters(sampled.event)))
		return deliver_counters(feed, worker, &sampled, &sample, diag);
	return sink->sample(feed->context, worker, &sampled, diag);
}

static int commit(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct feed *feed = context;

	return feed->sink->commit ? feed->sink->commit(feed->context, worker, diag) : 0;
}

/* A period is then the step from the reading before, so records wait for their turn. */
static int hold(void *context, unsigned int worker, const struct pl_record *record,
		struct pl_diag *diag)
{
	struct pl_buffer *held = &((struct feed *)context)->held[worker];

	pl_put64(held, record->offset);
	pl_put_bytes(held, record->data, record->size);
	return pl_buffer_status(held);
}

static int deliver_held(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct feed *feed = context;
	struct pl_buffer *held = &feed->held[worker];
	int err = pl_buffer_status(held);

	for (size_t at = 0; !err && at < held->size;) {
		struct pl_record record = pl_record_at(held->data + at + sizeof(u64),
						       pl_load64(held->data + at, false),
						       feed->session->rec.header.swap);

		err = deliver(feed, worker, &record, diag);
		at += sizeof(u64) + record.size;
	}
	held->size = 0;
	return commit(feed, worker, diag) ?: err;
}

int pl_feed_recorded(struct pl_session *session, const struct pl_sink *sink, void *context,
		     struct pl_diag *diag)
{
	struct feed feed = { session, sink, context, PL_TABLE(struct counter, key) };
	struct pl_pass pass = { sink->stage, deliver, sink->commit ? commit : NULL };
	bool in_time_order = sink->in_time_order;
	int err;

	pl_vec_for_each(event, &session->rec.header.evlist.events) {
		if (reads_counters(*event)) {
			pass = (struct pl_pass){ sink->stage, hold, deliver_held };
			in_time_order = true;
		}
	}
	err = in_time_order ? pl_pass_in_time_order(&session->rec, &pass, &feed, diag) :
			      pl_pass_in_file_order(&session->rec, &pass, &feed, diag);
	pl_table_free(&feed.counters);
	for (size_t i = 0; i < ARRAY_SIZE(feed.held); i++)
		pl_buffer_free(&feed.held[i]);
	return err;
}

int pl_session_feed(struct pl_session *session, const struct pl_sink *sink, void *context,
		    struct pl_diag *diag)
{
	if (session->source)
		return session->source->feed(session->source, session, sink, context, diag);
	return pl_feed_recorded(session, sink, context, diag);
}
