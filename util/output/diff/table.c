// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/diff/order.h"
#include "util/output/diff/table.h"
#include "util/output/diff/verdict.h"
#include "util/output/flush.h"
#include "util/output/percent.h"

#define MAX_KEY_WIDTH	60	/* one long name would otherwise widen every row */
#define SLOWER_COLOUR	"\033[31m"
#define FASTER_COLOUR	"\033[32m"

struct table;

struct column {
	const char *title;
	/* Appends the cell, or nothing to leave it blank. NULL for a sort key. */
	void (*put)(struct pl_buffer *out, const struct table *table,
		    const struct pl_diff_row *row);
	size_t key_index;
	size_t width;
};

struct table {
	const struct pl_diff_options *options;
	const struct pl_diff_event *event;
	bool is_time;
	PL_VEC(struct column) columns;
	struct pl_buffer text;
};

static void put_baseline(struct pl_buffer *out, const struct table *table,
			 const struct pl_diff_row *row)
{
	if (row->change.old.count)
		pl_printf(out, "%.2f%%",
			  pl_percent(row->change.old.period,
				     table->event->total.change.old.period));
}

static void put_computed(struct pl_buffer *out, const struct table *table,
			 const struct pl_diff_row *row)
{
	double value = pl_diff_computed(table->options, table->event, row);
	enum pl_compute compute = table->options->compute;

	if (compute == PL_DELTA_ABS || compute == PL_DELTA)
		pl_printf(out, "%+.2f%%", value);
	else if (!row->change.old.count || !row->change.new.count)
		pl_puts(out, "N/A");
	else
		pl_printf(out, compute == PL_RATIO ? "%.6f" : "%.0f", value);
}

static void put_old_period(struct pl_buffer *out, const struct table *table,
			   const struct pl_diff_row *row)
{
	pl_put_dec(out, row->change.old.period, 0, ' ');
}

static void put_new_period(struct pl_buffer *out, const struct table *table,
			   const struct pl_diff_row *row)
{
	pl_put_dec(out, row->change.new.period, 0, ' ');
}

static void put_old_amount(struct pl_buffer *out, const struct table *table,
			   const struct pl_diff_row *row)
{
	pl_put_amount(out, row->change.old.period, table->is_time);
}

static void put_new_amount(struct pl_buffer *out, const struct table *table,
			   const struct pl_diff_row *row)
{
	pl_put_amount(out, row->change.new.period, table->is_time);
}

static void put_growth(struct pl_buffer *out, const struct table *table,
		       const struct pl_diff_row *row)
{
	pl_put_growth(out, row->change);
}

static void put_verdict(struct pl_buffer *out, const struct table *table,
			const struct pl_diff_row *row)
{
	pl_puts(out, pl_diff_verdict(row));
}

static void put_cell(struct pl_buffer *out, const struct table *table, const struct column *column,
		     const struct pl_diff_row *row)
{
	if (column->put)
		column->put(out, table, row);
	else
		pl_puts(out, row->cells[column->key_index]);
}

static int add_column(struct table *table, struct column column)
{
	column.width = strlen(column.title);
	for (size_t i = 0; i < table->event->nr_shown; i++) {
		size_t start = table->text.size;

		put_cell(&table->text, table, &column, &table->event->rows.at[i]);
		column.width = max(column.width, min(table->text.size - start, MAX_KEY_WIDTH));
		table->text.size = start;
	}
	return pl_vec_push(&table->columns, column);
}

static int choose_columns(struct table *table, const struct pl_sort_order *sort)
{
	static const char *const computed_titles[] = {
		[PL_DELTA_ABS]		= "Delta Abs",
		[PL_DELTA]		= "Delta",
		[PL_RATIO]		= "Ratio",
		[PL_WEIGHTED_DIFF]	= "Weighted diff",
	};
	const struct column numbers[] = {
		{ .title = "Baseline", .put = put_baseline },
		{
			.title = table->options->show_period ? "Base period" : NULL,
			.put = put_old_period,
		},
		{ .title = computed_titles[table->options->compute], .put = put_computed },
		{ .title = table->options->show_period ? "Period" : NULL, .put = put_new_period },
		{ .title = table->is_time ? "Old time" : "Old count", .put = put_old_amount },
		{ .title = table->is_time ? "New time" : "New count", .put = put_new_amount },
		{ .title = "Change", .put = put_growth },
		{ .title = "Verdict", .put = put_verdict },
	};
	int err = 0;

	table->columns.nr = 0;
	for (size_t i = 0; !err && i < ARRAY_SIZE(numbers); i++)
		err = numbers[i].title ? add_column(table, numbers[i]) : 0;
	for (size_t i = 0; !err && i < sort->nr; i++)
		err = add_column(table,
				 (struct column){ .title = sort->keys[i]->title, .key_index = i });
	return err;
}

/* Ends the cell that began at @start. Numbers align right, and the last column is not padded. */
static void end_cell(struct table *table, const struct column *column, size_t start)
{
	const char *separator = table->options->separator;
	bool is_last = column == pl_vec_last(&table->columns);
	struct pl_buffer *text = &table->text;

	pl_hide_separator(text, start, separator);
	if (!separator && !is_last)
		pl_pad(text, start, column->put ? (int)column->width : -(int)column->width);
	if (!is_last)
		pl_puts(text, separator ?: "  ");
}

static void put_side(struct table *table, const struct pl_diff *diff, enum pl_side side)
{
	struct pl_weight total = table->event->sides[side]->total;
	struct pl_buffer *text = &table->text;

	pl_puts(text, side == PL_OLD ? "# Old: " : "# New: ");
	pl_put_amount(text, total.period, table->is_time);
	pl_printf(text, " in %" PRIu64 " sample%s, from ", total.count, pl_plural(total.count));
	pl_puts_safe(text, diff->profiles[side]->session->rec.file.path);
	pl_putc(text, '\n');
}

static void put_heading(struct table *table, const struct pl_diff *diff)
{
	struct pl_buffer *text = &table->text;

	pl_puts(text, "# Event '");
	pl_puts_safe(text, table->event->sides[PL_NEW]->name);
	pl_puts(text, "'\n#\n");
	put_side(table, diff, PL_OLD);
	put_side(table, diff, PL_NEW);
	pl_puts(text, "# ");
	pl_put_summary_of_diff(text, table->event);
	pl_puts(text, "\n#\n# ");
	pl_vec_for_each(column, &table->columns) {
		size_t start = text->size;

		pl_puts(text, column->title);
		end_cell(table, column, start);
	}
	pl_putc(text, '\n');
	if (table->options->separator)
		return;
	pl_vec_for_each(column, &table->columns) {
		pl_puts(text, column == table->columns.at ? "# " : "  ");
		pl_put_fill(text, '.', column->width);
	}
	pl_puts(text, "\n#\n");
}

static void put_row(struct table *table, const struct pl_diff_row *row)
{
	bool has_colour = table->options->colour && row->is_significant;
	struct pl_buffer *text = &table->text;

	if (has_colour)
		pl_puts(text, pl_change_amount(row->change) > 0 ? SLOWER_COLOUR : FASTER_COLOUR);
	pl_puts(text, table->options->separator ? "" : "  ");
	pl_vec_for_each(column, &table->columns) {
		size_t start = text->size;

		put_cell(text, table, column, row);
		end_cell(table, column, start);
	}
	pl_puts(text, has_colour ? PL_COLOUR_END "\n" : "\n");
}

static int print_event(struct table *table, const struct pl_diff *diff, struct pl_outfile *out,
		       struct pl_diag *diag)
{
	int err = choose_columns(table, &diff->profiles[PL_NEW]->options.sort);

	if (err)
		return err;
	if (!table->options->quiet)
		put_heading(table, diff);
	for (size_t i = 0; i < table->event->nr_shown; i++) {
		put_row(table, &table->event->rows.at[i]);
		err = pl_flush_if_full(out, &table->text, diag);
		if (err)
			return err;
	}
	return pl_outfile_flush(out, &table->text, diag);
}

int pl_diff_print(const struct pl_diff *diff, const struct pl_diff_options *options,
		  struct pl_outfile *out, struct pl_diag *diag)
{
	struct table table = { .options = options };
	int err = 0;

	for (size_t i = 0; !err && i < diff->events.nr; i++) {
		table.event = &diff->events.at[i];
		table.is_time = pl_event_counts_time(table.event->sides[PL_NEW]->event);
		pl_puts(&table.text, i ? "\n" : "");
		err = print_event(&table, diff, out, diag);
	}
	pl_vec_free(&table.columns);
	pl_buffer_free(&table.text);
	return err;
}
