// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/base/text.h"
#include "util/hist/mem-keys.h"
#include "util/hist/peers.h"
#include "util/output/percent.h"
#include "util/output/report/table.h"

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

	if (!names || names->nr != 1 || table->options->hierarchy)
		return NULL;
	if (key->of_frame && table->hists->profile->options.branches == PL_BRANCHES_COUNTED)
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

/* A column with only one value is left out, unless that would leave no key at all. */
static int add_columns(struct pl_report_table *table, const struct pl_fields *fields,
		       size_t first_key)
{
	const struct pl_sort_order *sort = &table->hists->profile->options.sort;
	const struct pl_column_widths *widths = &table->options->widths;
	bool are_all_sole = true;

	for (size_t i = 0; i < sort->nr; i++)
		are_all_sole = are_all_sole && sole_value(table, sort->keys[i]);
	for (size_t i = 0; i < fields->shown.nr; i++) {
		const struct pl_field *field = &fields->shown.at[i];
		struct pl_table_column column = {
			.numbers = field->numbers,
			.key = field->numbers ? NULL : fields->keys.keys[field->key],
			.key_index = field->key,
			.asked_width = i < widths->nr ? widths->at[i] : 0,
		};

		if (column.key && (field->key < first_key || field->key >= sort->nr))
			continue;
		if (column.key && !are_all_sole && sole_value(table, column.key))
			continue;
		if (pl_vec_push(&table->columns, column))
			return -ENOMEM;
	}
	return 0;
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
		u16 *widths = table->widths + pl_row_leader(table->hists, row) * table->columns.nr;

		for (size_t i = 0; i < table->columns.nr; i++) {
			const struct pl_table_column *column = &table->columns.at[i];

			if (column->key)
				widen(&widths[i], min(width_of(table, column, row, &scratch),
						      PL_MAX_COLUMN_WIDTH));
		}
	}
	return pl_buffer_status(&scratch);
}

int pl_report_table_init(struct pl_report_table *table, const struct pl_hists *hists,
			 const struct pl_fields *fields, size_t first_key,
			 const struct pl_report_options *options)
{
	const struct pl_loop measuring = {
		.nr = hists->all.nr,
		.step = ROWS_MEASURED_AT_ONCE,
		.run = measure_rows,
	};
	size_t nr_events = hists->profile->events.nr;

	*table = (struct pl_report_table){ .hists = hists, .options = options };
	if (add_columns(table, fields, first_key) || pl_vec_reserve(&table->members, nr_events + 1))
		return -ENOMEM;
	table->widths = calloc(nr_events * table->columns.nr + 1, sizeof(u16));
	return table->widths ? pl_loop_run(&measuring, table, NULL) : -ENOMEM;
}

void pl_report_table_free(struct pl_report_table *table)
{
	pl_vec_free(&table->columns);
	pl_vec_free(&table->members);
	free(table->widths);
}

static void fit_numbers(struct pl_table_column *column, size_t nr_members)
{
	const char *title = column->numbers->title;

	column->title = title + strspn(title, " ");
	column->number_width = column->asked_width ?: strlen(title);
	column->width = max(strlen(column->title), nr_members * column->number_width);
}

static void fit_key(struct pl_table_column *column, u32 event, size_t widest)
{
	column->title = pl_sort_key_title(column->key, event);
	if (column->key->headings)
		widest = max(widest, min(column->key->headings[event].width, PL_MAX_COLUMN_WIDTH));
	column->width = column->asked_width ?: max(strlen(column->title ?: ""), widest);
}

bool pl_report_table_choose(struct pl_report_table *table, u32 event)
{
	const u16 *widest = table->widths + event * table->columns.nr;
	const struct pl_hists *hists = table->hists;
	const struct pl_profile_events *events = &hists->profile->events;

	table->event = event;
	table->first = pl_bisect(i, hists->shown.nr,
				 pl_row_leader(hists, pl_shown_row(hists, i)) >= event);
	table->end = pl_bisect(i, hists->shown.nr,
			       pl_row_leader(hists, pl_shown_row(hists, i)) > event);
	table->members.nr = 0;
	for (u32 i = event; i < events->nr && events->at[i].leader == event; i++) {
		if (events->at[i].total.count || events->at[i].filtered_out ||
		    !table->options->skips_empty)
			table->members.at[table->members.nr++] = i;
	}
	table->first_column = NULL;
	pl_vec_for_each(column, &table->columns) {
		if (column->key)
			fit_key(column, event, widest[column - table->columns.at]);
		else
			fit_numbers(column, table->members.nr);
		if (!column->title)
			continue;
		table->first_column = table->first_column ?: column;
		table->last_column = column;
	}
	return table->members.nr;
}

static void put_events(struct pl_buffer *text, const struct pl_report_table *table)
{
	const struct pl_profile_events *events = &table->hists->profile->events;
	const struct pl_event *leader = events->at[table->event].event;
	u32 next = table->event + 1;
	bool is_shared = next < events->nr && events->at[next].leader == table->event;
	bool has_braces = is_shared && leader->nr_members > 1;

	pl_puts(text, is_shared ? "events '" : "event '");
	if (has_braces) {
		pl_puts_safe(text, leader->group_name ?: "anon group");
		pl_puts(text, " { ");
	}
	pl_vec_for_each(member, &table->members) {
		pl_puts(text, member == table->members.at ? "" : ", ");
		pl_puts_safe(text, events->at[*member].name);
	}
	pl_puts(text, has_braces ? " }'" : "'");
}

void pl_report_put_totals(struct pl_buffer *text, const struct pl_report_table *table)
{
	const struct pl_report_options *options = table->options;
	const char *times = filter_of(table)->time_text;
	struct pl_weight total = {};

	pl_vec_for_each(member, &table->members)
		pl_weight_add(&total, table->hists->profile->events.at[*member].total);
	pl_puts(text, "# Samples: ");
	pl_put_rough_count(text, total.count);
	pl_puts(text, " of ");
	put_events(text, table);
	if (times)
		pl_printf(text, " (time slices: %s)", times);
	if (options->mem_mode)
		pl_printf(text, "\n# Total weight : %" PRIu64 "\n# Sort order   : %s\n",
			  total.period, options->sort_text ?: PL_DEFAULT_MEM_KEYS);
	else
		pl_printf(text, "\n# Event count (approx.): %" PRIu64 "\n", total.period);
	if (options->socket >= 0)
		pl_printf(text, "# Processor Socket: %d\n", options->socket);
	pl_puts(text, "#\n");
}

static bool aligns_right(const struct pl_table_column *column)
{
	return column->numbers || (column->key->flags & PL_KEY_RIGHT);
}

void pl_report_put_titles(struct pl_buffer *text, const struct pl_report_table *table)
{
	const char *between = table->options->separator ?: "  ";

	pl_vec_for_each(column, &table->columns) {
		int width = column->width;

		if (column->title)
			pl_printf(text, "%s%*.*s", column == table->first_column ? "# " : between,
				  aligns_right(column) ? width : -width, width, column->title);
	}
	pl_putc(text, '\n');
	if (table->options->separator)
		return;
	pl_vec_for_each(column, &table->columns) {
		if (!column->title)
			continue;
		pl_puts(text, column == table->first_column ? "# " : between);
		pl_put_fill(text, '.', column->width);
	}
	pl_puts(text, "\n#\n");
}

/* @row is that of @event, or NULL if the event has none on this line. */
static void put_number(struct pl_buffer *text, const struct pl_report_table *table,
		       const struct pl_table_column *column, const struct pl_row *row, u32 event)
{
	const struct pl_column *numbers = column->numbers;
	const struct pl_hists *hists = table->hists;
	const char *separator = table->options->separator;
	int width = separator ? 0 : column->number_width;
	u64 value = 0;

	/* With a separator, numbers align left. Others need a space only if they could touch. */
	if (separator || column->asked_width || table->members.nr > 1) {
		pl_putc(text, ' ');
		width = max(width - 1, 0);
	}
	if (numbers->is_average) {
		pl_printf(text, "%*.1f", width, pl_column_value(numbers, hists, row));
		return;
	}
	if (row)
		value = pl_column_sum(numbers, hists, row);
	if (numbers->needs_children && !hists->plan.children)
		pl_printf(text, "%*s", width, "N/A");
	else if (numbers->is_share)
		pl_put_percent(text,
			       pl_percent(value, hists->profile->events.at[event].total.period),
			       width, table->options->colour && !separator);
	else
		pl_put_dec(text, value, width, ' ');
}

static void put_key(struct pl_buffer *text, const struct pl_report_table *table,
		    const struct pl_table_column *column, const struct pl_row *row)
{
	struct pl_cell cell = pl_row_cell(table->hists, row, column->key_index);
	size_t start = text->size;

	column->key->put(text, &cell);
	/* The start of an address would pass for another address. */
	if (column->asked_width && (cell.frame->symbol || strcmp(column->key->name, "symbol")))
		pl_cut(text, start, column->width);
	pl_hide_separator(text, start, table->options->separator);
	if (aligns_right(column))
		pl_pad(text, start, column->width);
}

void pl_report_put_cell(struct pl_buffer *text, const struct pl_report_table *table,
			const struct pl_table_column *column, const struct pl_row *row,
			bool is_padded)
{
	size_t start = text->size;

	if (column->key) {
		put_key(text, table, column, row);
	} else {
		pl_vec_for_each(event, &table->members)
			put_number(text, table, column, pl_row_peer(table->hists, row, *event),
				   *event);
	}
	if (is_padded)
		pl_pad(text, start, -(int)column->width);
}

void pl_report_put_row(struct pl_buffer *text, const struct pl_report_table *table,
		       const struct pl_row *row)
{
	const char *separator = table->options->separator;

	pl_vec_for_each(column, &table->columns) {
		bool is_ragged = !column->key || (column->key->flags & PL_KEY_RAGGED);

		if (!column->title)
			continue;
		if (!separator || column != table->first_column)
			pl_puts(text, separator ?: "  ");
		pl_report_put_cell(text, table, column, row,
				   !is_ragged || column != table->last_column);
	}
	pl_putc(text, '\n');
}
