// SPDX-License-Identifier: GPL-2.0-only
#include "util/output/dump/dump.h"
#include "util/output/dump/dumper.h"
#include "util/output/dump/stats.h"

/* A stretch of a worker's text that waits for its turn to be decided. */
struct pending {
	size_t start, end;
	/* Either lines that stay only if this counter moved, or the place for an AUX buffer. */
	struct pl_read_value reading;
	u64 weight;
	struct pl_extent trace;
};

struct worker {
	struct pl_buffer text;
	PL_VEC(struct pending) pending;
};

struct dump {
	const struct pl_recording *rec;
	struct pl_dumper dumper;
	struct pl_outfile *out;
	bool counts_branches;
	struct pl_stats stats;
	PL_PER_WORKER(struct worker) workers;
};

static void put_place(const struct dump *dump, struct worker *worker,
		      const struct pl_record *record, const struct pl_sample *sample)
{
	struct pl_moment moment = pl_timeline_moment(dump->dumper.timeline, sample->id.time,
						     record->offset);

	pl_dumper_put_place(&dump->dumper, &worker->text, sample,
			    record->misc & PERF_RECORD_MISC_CPUMODE_MASK, moment);
}

static void count_samples(struct dump *dump, unsigned int worker, const struct pl_event *event,
			  u64 nr)
{
	pl_per_worker(&dump->stats.tallies, worker)->events[event->index].samples += nr;
}

static int dump_sample(struct dump *dump, unsigned int number, const struct pl_record *record,
		       struct pl_diag *diag)
{
	struct worker *worker = pl_per_worker(&dump->workers, number);
	const struct pl_event *event;
	struct pl_sample sample;
	u64 weight = 1;
	int err = pl_recording_sample(dump->rec, record, &event, &sample, diag);

	if (err)
		return err;
	pl_dumper_put_sample(&dump->dumper, &worker->text, record, event, &sample);
	if (dump->counts_branches)
		weight = event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK ? sample.branches.nr :
									      0;
	if (!pl_event_has_readings(event)) {
		put_place(dump, worker, record, &sample);
		count_samples(dump, number, event, weight);
		return 0;
	}
	for (u64 i = 0; !err && i < sample.read.nr; i++) {
		struct pending lines = {
			.start = worker->text.size,
			.reading = pl_read_value(&sample.read, event->attr.read_format, i),
			.weight = weight,
		};

		put_place(dump, worker, record, &sample);
		lines.end = worker->text.size;
		err = pl_vec_push(&worker->pending, lines);
	}
	return err;
}

static int dump_other(struct dump *dump, struct worker *worker, const struct pl_record *record,
		      struct pl_diag *diag)
{
	struct pending place = {};
	int err = pl_dumper_put_other(&dump->dumper, &worker->text, record, &place.trace, diag);

	if (err || !place.trace.offset)
		return err;
	place.start = worker->text.size;
	place.end = worker->text.size;
	return pl_vec_push(&worker->pending, place);
}

static int dump_record(void *context, unsigned int worker, const struct pl_record *record,
		       struct pl_diag *diag)
{
	struct dump *dump = context;

	pl_stats_count(pl_per_worker(&dump->stats.tallies, worker), record->type);
	if (record->type == PERF_RECORD_SAMPLE)
		return dump_sample(dump, worker, record, diag);
	return dump_other(dump, pl_per_worker(&dump->workers, worker), record, diag);
}

/* 1 if the lines stay, 0 if they go, or -ENOMEM. */
static int count_reading(struct dump *dump, unsigned int worker, const struct pending *lines)
{
	const struct pl_event *event;
	int moved = pl_stats_advance(&dump->stats, &lines->reading, &event);

	if (moved > 0)
		count_samples(dump, worker, event, lines->weight);
	return moved;
}

static int write_text(void *context, unsigned int number, struct pl_diag *diag)
{
	struct dump *dump = context;
	struct worker *worker = pl_per_worker(&dump->workers, number);
	struct pl_buffer *text = &worker->text;
	size_t kept = 0, seen = 0;

	if (text->failed)
		return -ENOMEM;
	/* What stays moves up over what goes. */
	pl_vec_for_each(pending, &worker->pending) {
		int ret = pending->trace.offset ? 0 : count_reading(dump, number, pending);
		size_t size = (ret > 0 ? pending->end : pending->start) - seen;

		memmove(text->data + kept, text->data + seen, size);
		kept += size;
		seen = pending->end;
		if (pending->trace.offset) {
			ret = pl_outfile_write(dump->out, text->data, kept, diag);
			ret = ret ?: pl_dumper_write_trace(&dump->dumper, dump->out, pending->trace,
							   diag);
			kept = 0;
		}
		if (ret < 0)
			return ret;
	}
	if (kept != seen)
		memmove(text->data + kept, text->data + seen, text->size - seen);
	text->size -= seen - kept;
	worker->pending.nr = 0;
	return pl_outfile_flush(dump->out, text, diag);
}

static void free_dump(struct dump *dump)
{
	pl_for_each_worker(worker, &dump->workers) {
		pl_buffer_free(&worker->text);
		pl_vec_free(&worker->pending);
	}
	pl_per_worker_free(&dump->workers);
	pl_stats_free(&dump->stats);
	pl_dumper_free(&dump->dumper);
}

/* perf's report then counts each branch as a sample, and its dump shows those counts. */
static bool is_branch_profile(const struct pl_header *header)
{
	return pl_header_has(header, HEADER_BRANCH_STACK) && !header->is_pipe &&
	       !(pl_evlist_sample_types(&header->evlist) & PERF_SAMPLE_STACK_USER);
}

int pl_dump_records(const struct pl_timeline *timeline, bool in_time_order, struct pl_outfile *out,
		    struct pl_diag *diag)
{
	static const struct pl_pass pass = { .record = dump_record, .commit = write_text };
	const struct pl_recording *rec = timeline->rec;
	struct dump dump __cleanup(free_dump) = {
		.rec = rec,
		.dumper = { .timeline = timeline, .in_time_order = in_time_order },
		.out = out,
		.counts_branches = is_branch_profile(&rec->header),
	};
	int err = pl_per_worker_alloc(&dump.workers);

	err = err ?: pl_stats_init(&dump.stats, rec);
	err = err ?: pl_dumper_init(&dump.dumper);
	if (!err)
		err = in_time_order ? pl_pass_in_time_order(rec, &pass, &dump, diag) :
				      pl_pass_in_file_order(rec, &pass, &dump, diag);
	if (err)
		return err;
	pl_stats_put(&dump.stats, &dump.workers.first->text);
	return pl_outfile_flush(out, &dump.workers.first->text, diag);
}
