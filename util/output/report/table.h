/* SPDX-License-Identifier: GPL-2.0-only */
/* The layout of a report's tables: their columns, their headings and the line of each row. */
#ifndef PL_OUTPUT_REPORT_TABLE_H
#define PL_OUTPUT_REPORT_TABLE_H

#include "util/hist/fields.h"
#include "util/output/report/options.h"

/* It shows either numbers or a sort key. */
struct pl_table_column {
	const struct pl_column *numbers;
	const struct pl_sort_key *key;
	size_t key_index;	/* in the sort order */
	size_t asked_width;	/* by -w; or 0 */
	/* In the event's table. */
	const char *title;	/* NULL if that lacks the column */
	size_t width;
	size_t number_width;	/* of each of the numbers that a group has side by side */
};

struct pl_report_table {
	const struct pl_hists *hists;
	const struct pl_report_options *options;
	PL_VEC(struct pl_table_column) columns;
	u16 *widths;	/* of each column's widest cell, for one event after another */

	/* The event whose table is being printed, and its part of the rows that are shown. */
	u32 event;
	size_t first, end;
	PL_VEC(u32) members;	/* the events whose numbers it has */
	const struct pl_table_column *first_column, *last_column;
};

/* The table has those of the hists' keys from @first_key on. Returns 0 or -ENOMEM. */
int pl_report_table_init(struct pl_report_table *table, const struct pl_hists *hists,
			 const struct pl_fields *fields, size_t first_key,
			 const struct pl_report_options *options);
void pl_report_table_free(struct pl_report_table *table);
/* Turns to @event. Returns false if that has no table. */
bool pl_report_table_choose(struct pl_report_table *table, u32 event);

/* If a filter leaves a column only one value, the report says that once, above its tables. */
void pl_report_put_sole_values(struct pl_buffer *text, const struct pl_report_table *table);
void pl_report_put_totals(struct pl_buffer *text, const struct pl_report_table *table);
void pl_report_put_titles(struct pl_buffer *text, const struct pl_report_table *table);
void pl_report_put_cell(struct pl_buffer *text, const struct pl_report_table *table,
			const struct pl_table_column *column, const struct pl_row *row,
			bool is_padded);
void pl_report_put_row(struct pl_buffer *text, const struct pl_report_table *table,
		       const struct pl_row *row);

#endif
