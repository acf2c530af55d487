// SPDX-License-Identifier: GPL-2.0-only
/*
 * A file from perf stat record has a STAT record for each counter, and then a STAT_ROUND, once for
 * each interval. The records hold totals, and the table shows what each interval added.
 */
#include "util/output/script/internal.h"

struct counter {
	struct counter_key {
		u64 event;
		s32 thread, cpu;	/* the first is an index into the THREAD_MAP record */
	} key;
	u64 value, enabled, running;
};

struct counts {
	PL_VEC(s32) threads;
	struct pl_table totals;		/* a struct counter for each */
	PL_VEC(struct counter) steps;	/* of the round at hand */
	bool has_heading;
};

void pl_script_free_counts(struct counts *counts)
{
	if (!counts)
		return;
	pl_vec_free(&counts->threads);
	pl_table_free(&counts->totals);
	pl_vec_free(&counts->steps);
	free(counts);
}

static int note_threads(struct counts *counts, const struct pl_rows *rows)
{
	int err = 0;

	/* As in perf, a second list is passed over. */
	if (counts->threads.nr)
		return 0;
	for (u64 i = 0; !err && i < rows->nr; i++)
		err = pl_vec_push(&counts->threads, (s32)pl_word(&rows->words, 3 * i));
	return err;
}

static int note_count(struct counts *counts, const struct pl_recording *rec,
		      const struct pl_stat *stat, u64 offset, struct pl_diag *diag)
{
	const struct pl_evlist *evlist = &rec->header.evlist;
	const struct pl_event *event = pl_evlist_by_id(evlist, stat->id);
	struct counter step = { .key = { .thread = stat->thread, .cpu = stat->cpu } };
	struct counter *total;

	if (!event && evlist->events.nr == 1)
		event = evlist->events.at[0];
	if (!event || (size_t)stat->thread >= counts->threads.nr)
		return pl_recording_fail(rec, offset, diag,
					 "a STAT record belongs to no event, or to no thread");
	step.key.event = event->index;
	total = pl_table_add(&counts->totals, &step.key);
	if (!total)
		return -ENOMEM;
	step.value = stat->value - total->value;
	step.enabled = stat->enabled - total->enabled;
	step.running = stat->running - total->running;
	total->value = stat->value;
	total->enabled = stat->enabled;
	total->running = stat->running;
	return pl_vec_push(&counts->steps, step);
}

static int compare_counters(const void *left, const void *right)
{
	const struct counter_key *a = left, *b = right;

	if (a->event != b->event)
		return a->event < b->event ? -1 : 1;
	if (a->thread != b->thread)
		return a->thread < b->thread ? -1 : 1;
	return (a->cpu > b->cpu) - (a->cpu < b->cpu);
}

static void put_round(struct pl_buffer *out, struct counts *counts, const struct pl_evlist *evlist,
		      u64 time)
{
	if (!counts->has_heading)
		pl_printf(out, "%3s %8s %15s %15s %15s %15s %s\n", "CPU", "THREAD", "VAL", "ENA",
			  "RUN", "TIME", "EVENT");
	counts->has_heading = true;
	pl_vec_sort(&counts->steps, compare_counters);
	pl_vec_for_each(step, &counts->steps) {
		pl_printf(out, "%3d %8d %15" PRIu64 " %15" PRIu64 " %15" PRIu64 " %15" PRIu64 " ",
			  step->key.cpu, counts->threads.at[step->key.thread], step->value,
			  step->enabled, step->running, time);
		pl_puts_safe(out, evlist->events.at[step->key.event]->name);
		pl_putc(out, '\n');
	}
	counts->steps.nr = 0;
}

int pl_script_take_count(struct pl_script *script, const struct pl_record *record,
			 struct pl_diag *diag)
{
	const struct pl_recording *rec = &script->session->rec;
	struct history *history = &script->history;
	struct pl_body body;
	int err = pl_recording_body(rec, record, NULL, &body, diag);

	if (err)
		return err;
	if (!history->counts) {
		history->counts = calloc(1, sizeof(*history->counts));
		if (!history->counts)
			return -ENOMEM;
		history->counts->totals = PL_TABLE(struct counter, key);
	}
	if (record->type == PERF_RECORD_THREAD_MAP)
		return note_threads(history->counts, &body.rows);
	if (record->type == PERF_RECORD_STAT)
		return note_count(history->counts, rec, &body.stat, record->offset, diag);
	put_round(&history->text, history->counts, &rec->header.evlist, body.stat_round.time);
	return 0;
}
