// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/report/threads.h"

/* Threads and events are shown in the order of their first records' times. */
struct first_seen {
	u64 id;		/* an event's index; or a pid in the high half, and a tid in the low */
	u64 time;
};

struct count {
	struct count_key {
		u64 thread, event;
	} key;
	u64 value;
};

struct column {
	const struct pl_event *event;
	int width;
};

struct layout {
	const struct pl_thread_counts *counts;
	PL_VEC(u64) threads;
	PL_VEC(struct column) columns;
	int pid_width, tid_width;
};

static int note_time(struct pl_table *table, u64 id, u64 time)
{
	size_t nr_known = table->nr;
	struct first_seen *seen = pl_table_add(table, &id);

	if (!seen)
		return -ENOMEM;
	seen->time = table->nr > nr_known ? time : min(seen->time, time);
	return 0;
}

int pl_thread_counts_note(struct pl_thread_counts *counts, struct pl_recording *rec,
			  const struct pl_record *record, struct pl_diag *diag)
{
	const struct pl_event *event;
	struct count_key key;
	struct count *count;
	struct pl_body body;
	int err;

	if (record->type != PERF_RECORD_READ)
		return 0;
	event = pl_evlist_event_of(&rec->header.evlist, record);
	err = pl_recording_body(rec, record, NULL, &body, diag);
	if (err || !event)
		return err;
	if (!counts->counts.entry_size) {
		counts->counts = PL_TABLE(struct count, key);
		counts->threads = PL_TABLE(struct first_seen, id);
		counts->events = PL_TABLE(struct first_seen, id);
	}
	key.thread = (u64)(u32)body.read.pid << 32 | (u32)body.read.tid;
	key.event = event->index;
	count = pl_table_add(&counts->counts, &key);
	if (!count)
		return -ENOMEM;
	if (!(body.read.format & PERF_FORMAT_GROUP))
		count->value += body.read.counters.value;
	else if (body.read.counters.nr)
		count->value += pl_read_value(&body.read.counters, body.read.format, 0).value;
	err = note_time(&counts->threads, key.thread, body.id.time);
	return err ?: note_time(&counts->events, key.event, body.id.time);
}

int pl_thread_counts_check(const struct pl_thread_counts *counts, const struct pl_session *session,
			   struct pl_diag *diag)
{
	bool may_have_any = counts->counts.nr;

	pl_vec_for_each(event, &session->events)
		may_have_any = may_have_any || pl_attr_has(&(*event)->attr, PL_ATTR_INHERIT_STAT);
	if (may_have_any)
		return 0;
	return pl_fail_refused(diag,
			       "%s: the recording has no counts of threads for --threads to show; record with perf record -s -- COMMAND",
			       session->rec.file.path);
}

static u64 value_of(const struct layout *layout, u64 thread, const struct column *column)
{
	struct count_key key = { .thread = thread, .event = column->event->index };
	const struct count *count = pl_table_find(&layout->counts->counts, &key);

	return count ? count->value : 0;
}

static int earliest_first(const void *left, const void *right, void *table)
{
	const struct first_seen *a = pl_table_find(table, left), *b = pl_table_find(table, right);

	return cmp_int(a->time, b->time) ?: cmp_int(a, b);
}

/* Returns the table's ids in their order; or NULL without memory. */
static u64 *list_ids(const struct pl_table *table)
{
	u64 *ids = calloc(table->nr + 1, sizeof(*ids));

	for (size_t i = 0; ids && i < table->nr; i++)
		ids[i] = ((const struct first_seen *)pl_table_at(table, i))->id;
	if (ids)
		qsort_r(ids, table->nr, sizeof(*ids), earliest_first, (void *)table);
	return ids;
}

static int width_of(u64 value)
{
	return snprintf(NULL, 0, "%" PRIu64, value);
}

static int lay_out(struct layout *layout, const struct pl_session *session)
{
	const struct pl_thread_counts *counts = layout->counts;
	u64 *events __autofree = list_ids(&counts->events);

	layout->threads.at = list_ids(&counts->threads);
	if (!events || !layout->threads.at)
		return -ENOMEM;
	layout->threads.nr = counts->threads.nr;
	pl_vec_for_each(thread, &layout->threads) {
		layout->pid_width = max(layout->pid_width, width_of(*thread >> 32));
		layout->tid_width = max(layout->tid_width, width_of((u32)*thread));
	}
	for (size_t i = 0; i < counts->events.nr; i++) {
		struct column column = { .event = session->events.at[events[i]] };

		pl_vec_for_each(thread, &layout->threads)
			column.width = max(column.width,
					   width_of(value_of(layout, *thread, &column)));
		if (pl_vec_push(&layout->columns, column))
			return -ENOMEM;
	}
	return 0;
}

static void put_thread(struct pl_buffer *out, const struct layout *layout, u64 thread)
{
	pl_printf(out, "  %*d  %*d", layout->pid_width, (s32)(thread >> 32), layout->tid_width,
		  (s32)thread);
}

static void put_name(struct pl_buffer *out, const char *name, int width)
{
	size_t start;

	pl_puts(out, "  ");
	start = out->size;
	pl_puts_safe(out, name);
	pl_pad(out, start, width);
}

static void put_by_thread(struct pl_buffer *out, struct layout *layout)
{
	pl_vec_for_each(column, &layout->columns) {
		int name_width = strlen(column->event->name);

		column->width = max(column->width, name_width);
		put_name(out, column->event->name, column->width);
	}
	pl_putc(out, '\n');
	pl_vec_for_each(thread, &layout->threads) {
		put_thread(out, layout, *thread);
		pl_vec_for_each(column, &layout->columns)
			pl_printf(out, "  %*" PRIu64, column->width,
				  value_of(layout, *thread, column));
		pl_putc(out, '\n');
	}
}

static void put_by_count(struct pl_buffer *out, const struct layout *layout)
{
	int name_width = strlen("Name"), width = strlen("Count");

	pl_vec_for_each(column, &layout->columns) {
		int size = strlen(column->event->name);

		name_width = max(name_width, size);
		width = max(width, column->width);
	}
	pl_printf(out, "  %*s  Raw  %*s\n", name_width, "Name", width, "Count");
	pl_vec_for_each(thread, &layout->threads) {
		pl_vec_for_each(column, &layout->columns) {
			put_thread(out, layout, *thread);
			put_name(out, column->event->name, name_width);
			pl_printf(out, "  %3x  %*" PRIu64 "\n", column->event->index, width,
				  value_of(layout, *thread, column));
		}
	}
}

void pl_put_thread_counts(struct pl_buffer *out, const struct pl_thread_counts *counts,
			  const struct pl_session *session, bool is_raw)
{
	struct layout layout = {
		.counts = counts,
		.pid_width = strlen("PID"),
		.tid_width = strlen("TID"),
	};

	if (lay_out(&layout, session))
		out->failed = true;
	pl_printf(out, "# %*s  %*s", layout.pid_width, "PID", layout.tid_width, "TID");
	if (is_raw)
		put_by_count(out, &layout);
	else
		put_by_thread(out, &layout);
	pl_vec_free(&layout.threads);
	pl_vec_free(&layout.columns);
}

void pl_thread_counts_free(struct pl_thread_counts *counts)
{
	pl_table_free(&counts->counts);
	pl_table_free(&counts->threads);
	pl_table_free(&counts->events);
}
