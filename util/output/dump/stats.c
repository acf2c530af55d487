// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/dump/stats.h"

struct last_value {
	u64 id, value;
};

int pl_stats_init(struct pl_stats *stats, const struct pl_recording *rec)
{
	/* The spare entries keep one worker's counts off the cache line of the next. */
	size_t nr = rec->header.evlist.events.nr + 3;

	stats->rec = rec;
	stats->last_values = PL_TABLE(struct last_value, id);
	if (pl_per_worker_alloc(&stats->tallies))
		return -ENOMEM;
	pl_for_each_worker(tally, &stats->tallies) {
		tally->events = calloc(nr, sizeof(struct pl_event_counts));
		if (!tally->events)
			return -ENOMEM;
	}
	return 0;
}

void pl_stats_free(struct pl_stats *stats)
{
	pl_for_each_worker(tally, &stats->tallies) {
		free(tally->events);
		pl_vec_free(&tally->readings);
	}
	pl_per_worker_free(&stats->tallies);
	pl_table_free(&stats->last_values);
}

int pl_stats_advance(struct pl_stats *stats, const struct pl_read_value *reading,
		     const struct pl_event **event)
{
	struct last_value *last;

	*event = pl_evlist_by_id(&stats->rec->header.evlist, reading->id);
	if (!*event)
		return 0;
	last = pl_table_add(&stats->last_values, &reading->id);
	if (!last)
		return -ENOMEM;
	if (last->value == reading->value)
		return 0;
	last->value = reading->value;
	return 1;
}

static void put_count(struct pl_buffer *out, const char *name, u64 count, u64 total)
{
	if (!count)
		return;
	pl_printf(out, "%20s events: %10" PRIu64, name, count);
	if (total)
		pl_printf(out, "  (%4.1f%%)", 100.0 * (double)count / (double)total);
	pl_putc(out, '\n');
}

static void put_event(const struct pl_stats *stats, const struct pl_event *event,
		      struct pl_buffer *out)
{
	struct pl_event_counts sum = {};

	pl_for_each_worker(tally, &stats->tallies) {
		const struct pl_event_counts *counts = &tally->events[event->index];

		sum.samples += counts->samples;
		sum.lost += counts->lost;
		sum.dropped += counts->dropped;
	}
	if (!sum.samples && !sum.lost && !sum.dropped)
		return;
	pl_puts_safe(out, event->name);
	pl_puts(out, " stats:\n");
	put_count(out, "SAMPLE", sum.samples, 0);
	put_count(out, "LOST_SAMPLES", sum.lost, 0);
	put_count(out, "LOST_SAMPLES (BPF)", sum.dropped, 0);
}

void pl_stats_put(const struct pl_stats *stats, struct pl_buffer *out)
{
	const struct pl_header *header = &stats->rec->header;
	u64 records[PL_NR_COUNTED_TYPES] = {}, total = 0;
	const char *unknown = pl_record_name(0);

	for (u32 type = 0; type < PL_NR_COUNTED_TYPES; type++) {
		u32 row = strcmp(pl_record_name(type), unknown) ? type : 0;

		pl_for_each_worker(tally, &stats->tallies) {
			records[row] += tally->records[type];
			total += tally->records[type];
		}
	}
	pl_puts(out, "\nAggregated stats:");
	if (pl_header_has(header, HEADER_AUXTRACE))
		pl_puts(out,
			" (excludes AUX area (e.g. instruction trace) decoded / synthesized events)");
	pl_printf(out, "\n%20s events: %10" PRIu64 "\n", "TOTAL", total);
	for (u32 type = 1; type < PL_NR_COUNTED_TYPES; type++)
		put_count(out, pl_record_name(type), records[type], total);
	put_count(out, unknown, records[0], total);
	pl_vec_for_each(event, &header->evlist.events)
		put_event(stats, *event, out);
}

static int count_sample(struct pl_stats *stats, struct pl_stats_tally *tally,
			const struct pl_record *record, struct pl_diag *diag)
{
	const struct pl_event *event;
	struct pl_sample sample;
	int err = pl_recording_sample(stats->rec, record, &event, &sample, diag);

	if (err)
		return err;
	if (!pl_event_has_readings(event)) {
		tally->events[event->index].samples++;
		return 0;
	}
	for (u64 i = 0; !err && i < sample.read.nr; i++)
		err = pl_vec_push(&tally->readings,
				  pl_read_value(&sample.read, event->attr.read_format, i));
	return err;
}

static int count_record(void *context, unsigned int worker, const struct pl_record *record,
			struct pl_diag *diag)
{
	struct pl_stats *stats = context;
	struct pl_stats_tally *tally = pl_per_worker(&stats->tallies, worker);
	const struct pl_event *event = NULL;
	struct pl_body body;
	int err = 0;

	if (record->type == PERF_RECORD_SAMPLE)
		err = count_sample(stats, tally, record, diag);
	else if (record->type == PERF_RECORD_LOST_SAMPLES)
		err = pl_recording_body(stats->rec, record, &event, &body, diag);
	if (err)
		return err;
	if (event && (record->misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF))
		tally->events[event->index].dropped += body.lost.lost;
	else if (event)
		tally->events[event->index].lost += body.lost.lost;
	pl_stats_count(tally, record->type);
	return 0;
}

static int count_readings(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct pl_stats *stats = context;
	struct pl_stats_tally *tally = pl_per_worker(&stats->tallies, worker);

	pl_vec_for_each(reading, &tally->readings) {
		const struct pl_event *event;
		int moved = pl_stats_advance(stats, reading, &event);

		if (moved < 0)
			return moved;
		if (moved)
			tally->events[event->index].samples++;
	}
	tally->readings.nr = 0;
	return 0;
}

int pl_stats_run(const struct pl_recording *rec, struct pl_buffer *out, struct pl_diag *diag)
{
	static const struct pl_pass pass = {
		.stage = "counting",
		.record = count_record,
		.commit = count_readings,
	};
	struct pl_stats stats __cleanup(pl_stats_free) = {};
	int err = pl_stats_init(&stats, rec) ?: pl_pass_in_file_order(rec, &pass, &stats, diag);

	/* After damage too: the counts are then of what precedes it. */
	if (!err || pl_is_bad_input(err))
		pl_stats_put(&stats, out);
	return err;
}
