/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Operations, added up by any of the sort keys. The size follows the rows, never the operations.
 * Only the rows that are shown get names, and only those are sorted.
 */
#ifndef PL_HIST_MEM_ROWS_H
#define PL_HIST_MEM_ROWS_H

#include "util/hist/mem-lines.h"
#include "util/hist/mem-sums.h"
#include "util/hist/sort-keys.h"

struct pl_mem_rows_plan {
	struct pl_sort_order sort;	/* from pl_mem_row_keys_complete() */
	struct pl_key_options key_options;
	bool by_latency;	/* rows weigh their total latency, and not their operations */
	double min_percent;
};

struct pl_mem_row {
	u64 weight;
	u64 prefix[2];		/* the start of its names, so that a sort seldom has to read them */
	size_t names;		/* their offset in ->names */
	u32 names_size;
	u32 number;		/* in ->all */
};

/* How many of the first rows may show who touched their cache line. */
#define PL_NR_EXAMINED_ROWS 10

struct pl_mem_rows {
	struct pl_mem_rows_plan plan;		/* ->by_latency is off if nothing has a latency */
	PL_VEC(struct pl_mem_row) shown;	/* in no fixed order */
	u32 *order;				/* their numbers, the heaviest first */
	struct pl_mem_sums total;
	u64 total_weight;
	u64 most_cycles;	/* of any one row */
	/* If the rows go by cache line: who touched the heaviest lines that were written to. */
	struct pl_lines lines;
	u32 line_of_row[PL_NR_EXAMINED_ROWS];	/* its number in ->lines plus one, or 0 */
	struct pl_table all;			/* each row's values, and then its tally */
	struct pl_buffer names;
	size_t longest_names[PL_MAX_SORT_KEYS];
};

/* Free @rows even if this fails. */
int pl_mem_rows_build(struct pl_mem_rows *rows, struct pl_mem_input *input,
		      const struct pl_mem_rows_plan *plan, struct pl_diag *diag);
void pl_mem_rows_free(struct pl_mem_rows *rows);

static inline const struct pl_mem_row *pl_mem_row_at(const struct pl_mem_rows *rows, size_t index)
{
	return &rows->shown.at[rows->order[index]];
}

static inline const union pl_mem_tally *pl_mem_row_tally(const struct pl_mem_rows *rows,
							 const struct pl_mem_row *row)
{
	return (const void *)((u8 *)pl_table_at(&rows->all, row->number) + rows->all.key_size);
}

/* Each key's text, safe to print, with a NUL after each. */
static inline const char *pl_mem_row_names(const struct pl_mem_rows *rows,
					   const struct pl_mem_row *row)
{
	return (const char *)rows->names.data + row->names;
}

#endif
