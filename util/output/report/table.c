// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/base/text.h"
#include "util/hist/mem-keys.h"
#include "util/output/percent.h"
#include "util/output/report/table.h"

/* One long name would otherwise widen every row. */
#define MAX_COLUMN_WIDTH	4096
#define ROWS_MEASURED_AT_ONCE	16384

static const struct pl_filter *filter_of(const struct pl_report_table *table)
{
	return table->hists->profile->session->options.filter;
}

/* A short name can stand for several functions, which the column must then tell apart. */
static bool is_short_name(const struct pl_report_table *table, const char *name)
{
	pl_vec_for_each(frame, &table->hists->classes.firsts) {
		if (((*frame)->object->kind == PL_OBJECT_JIT || (*frame)->origin) &&
		    (*frame)->symbol && strcmp((*frame)->symbol->name, name) &&
		    !pl_starts_with(name, "0x"))
			return true;
	}
	return false;
}

static const char *sole_value(const struct pl_report_table *table, const struct pl_sort_key *key)
{
	const struct pl_names *names = key->filter ? key->filter(filter_of(table)) : NULL;

	if (!names || names->nr != 1)
		return NULL;
	if ((key->flags & PL_KEY_FUNCTION) && is_short_name(table, names->at[0]))
		return NULL;
	return names->at[0];
}

void pl_report_put_sole_values(struct pl_buffer *text, const struct pl_report_table *table)
{
	const struct pl_sort_order *sort = &table->hists->profile->options.sort;

	for (size_t i = 0; i < sort->nr; i++) {
		const char *value = sole_value(table, sort->keys[i]);

		if (!value)
			continue;
		pl_printf(text, "# %s: ", sort->keys[i]->name);
		pl_puts_safe(text, value);
		pl_putc(text, '\n');
	}
}

static int add_numbers(struct pl_report_table *table, const char *name, bool is_wanted)
{
	struct pl_table_column column = { .numbers = pl_column_find(name) };

	return is_wanted ? pl_vec_push(&table->columns, column) : 0;
}

/* A column with only one value is left out, unless that would leave no key at all. */
static int add_keys(struct pl_report_table *table)
{
	const struct pl_sort_order *sort = &table->hists->profile->options.sort;
	bool are_all_sole = true;
	int err = 0;

	for (size_t i = 0; i < sort->nr; i++)
		are_all_sole = are_all_sole && sole_value(table, sort->keys[i]);
	for (size_t i = 0; !err && i < sort->nr; i++) {
		struct pl_table_column column = { .key = sort->keys[i], .key_index = i };

		if (are_all_sole || !sole_value(table, column.key))
			err = pl_vec_push(&table->columns, column);
	}
	return err;
}

static size_t width_of(const struct pl_report_table *table, const struct pl_table_column *column,
		       const struct pl_row *row, struct pl_buffer *scratch)
{
	struct pl_cell cell = pl_row_cell(table->hists, row, column->key_index);

	if (column->key->width)
		return column->key->width(&cell, &table->hists->profile->options.key_options,
					  filter_of(table));
	scratch->size = 0;
	column->key->put(scratch, &cell);
	return scratch->size;
}

static void widen(u16 *widest, u16 width)
{
	u16 seen = __atomic_load_n(widest, __ATOMIC_RELAXED);

	while (seen < width && !__atomic_compare_exchange_n(widest, &seen, width, true,
							    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		;
}

/* As in perf, the rows that a limit hides count too. */
static int measure_rows(void *context, unsigned int worker, struct pl_slice slice,
			struct pl_diag *diag)
{
	const struct pl_report_table *table = context;
	PL_SCOPED_BUFFER(scratch);

	for (size_t number = slice.first; number < slice.end; number++) {
		const struct pl_row *row = pl_table_at(&table->hists->all, number);
		u16 *widths = table->widths + pl_row_event(table->hists, row) * table->columns.nr;

		for (size_t i = 0; i < table->columns.nr; i++) {
			const struct pl_table_column *column = &table->columns.at[i];

			if (column->key)
				widen(&widths[i], min(width_of(table, column, row, &scratch),
						      MAX_COLUMN_WIDTH));
		}
	}
	return pl_buffer_status(&scratch);
}

int pl_report_table_init(struct pl_report_table *table, const struct pl_hists *hists,
			 const struct pl_report_options *options)
{
	const struct pl_loop measuring = {
		.nr = hists->all.nr,
		.step = ROWS_MEASURED_AT_ONCE,
		.run = measure_rows,
	};
	bool children = hists->plan.children;
	int err;

	*table = (struct pl_report_table){ .hists = hists, .options = options };
	err = add_numbers(table, "overhead_children", children);
	err = err ?: add_numbers(table, "overhead_self", children);
	err = err ?: add_numbers(table, "overhead", !children);
	err = err ?: add_numbers(table, "sample", options->show_samples);
	err = err ?: add_numbers(table, "period", options->show_period);
	err = err ?: add_keys(table);
	if (err)
		return err;
	table->widths = calloc(hists->profile->events.nr * table->columns.nr + 1, sizeof(u16));
	return table->widths ? pl_loop_run(&measuring, table, NULL) : -ENOMEM;
}

void pl_report_table_free(struct pl_report_table *table)
{
	pl_vec_free(&table->columns);
	free(table->widths);
}

static const char *title_of(const struct pl_table_column *column)
{
	return column->key ? column->key->title : column->numbers->title;
}

void pl_report_table_choose(struct pl_report_table *table, u32 event)
{
	const u16 *widest = table->widths + event * table->columns.nr;
	const struct pl_hists *hists = table->hists;

	table->event = event;
	table->first = pl_bisect(i, hists->shown.nr,
				 pl_row_event(hists, pl_shown_row(hists, i)) >= event);
	table->end = pl_bisect(i, hists->shown.nr,
			       pl_row_event(hists, pl_shown_row(hists, i)) > event);
	pl_vec_for_each(column, &table->columns)
		column->width = max(strlen(title_of(column)), *widest++);
}

void pl_report_put_totals(struct pl_buffer *text, const struct pl_report_table *table)
{
	const struct pl_profile_event *event = &table->hists->profile->events.at[table->event];
	const char *times = filter_of(table)->time_text;

	pl_puts(text, "# Samples: ");
	pl_put_rough_count(text, event->total.count);
	pl_puts(text, " of event '");
	pl_puts_safe(text, event->name);
	pl_putc(text, '\'');
	if (times)
		pl_printf(text, " (time slices: %s)", times);
	if (table->options->mem_mode)
		pl_printf(text, "\n# Total weight : %" PRIu64 "\n# Sort order   : %s\n#\n",
			  event->total.period, table->options->sort_text ?: PL_DEFAULT_MEM_KEYS);
	else
		pl_printf(text, "\n# Event count (approx.): %" PRIu64 "\n#\n", event->total.period);
}

void pl_report_put_titles(struct pl_buffer *text, const struct pl_report_table *table)
{
	const char *between = table->options->separator ?: "  ";

	pl_vec_for_each(column, &table->columns) {
		pl_puts(text, column == table->columns.at ? "# " : between);
		pl_printf(text, "%-*s", (int)column->width, title_of(column));
	}
	pl_putc(text, '\n');
	if (table->options->separator)
		return;
	pl_vec_for_each(column, &table->columns) {
		pl_puts(text, column == table->columns.at ? "# " : between);
		pl_put_fill(text, '.', column->width);
	}
	pl_puts(text, "\n#\n");
}

/* With a separator, numbers align left. */
static void put_number(struct pl_buffer *text, const struct pl_report_table *table,
		       const struct pl_table_column *column, const struct pl_row *row)
{
	int width = table->options->separator ? 0 : column->width;
	u64 value = column->numbers->value(row);

	if (!width)
		pl_putc(text, ' ');
	if (column->numbers->is_share)
		pl_put_percent(text, pl_percent(value, pl_row_whole(table->hists, row)), width,
			       table->options->colour && width);
	else
		pl_put_dec(text, value, width, ' ');
}

static void put_key(struct pl_buffer *text, const struct pl_report_table *table,
		    const struct pl_table_column *column, const struct pl_row *row)
{
	struct pl_cell cell = pl_row_cell(table->hists, row, column->key_index);
	const char *separator = table->options->separator;
	size_t at = text->size;

	column->key->put(text, &cell);
	for (; separator && at < text->size; at++) {
		if (text->data[at] == (u8)*separator)
			text->data[at] = '.';
	}
}

void pl_report_put_row(struct pl_buffer *text, const struct pl_report_table *table,
		       const struct pl_row *row)
{
	const char *separator = table->options->separator;

	pl_vec_for_each(column, &table->columns) {
		bool is_ragged = column->key && (column->key->flags & PL_KEY_RAGGED);
		size_t start;

		if (!separator || column != table->columns.at)
			pl_puts(text, separator ?: "  ");
		start = text->size;
		if (column->key)
			put_key(text, table, column, row);
		else
			put_number(text, table, column, row);
		if (!is_ragged || column != pl_vec_last(&table->columns))
			pl_pad(text, start, -(int)column->width);
	}
	pl_putc(text, '\n');
}
