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
	const union pl_mem_tally *tally;
	const char *names;	/* each key's text, safe to print, with a NUL after each */
	u32 names_size;
	u32 line;		/* its number in ->lines plus one, or 0 */
	const struct pl_value *values;
};

struct pl_mem_rows {
	struct pl_mem_rows_plan plan;		/* ->by_latency is off if nothing has a latency */
	PL_VEC(struct pl_mem_row) shown;	/* the heaviest first */
	struct pl_mem_sums total;
	u64 total_weight;
	u64 most_cycles;	/* of any one row */
	/* If the rows go by cache line: who touched the heaviest lines that were written to. */
	struct pl_lines lines;
	struct pl_table all;
	struct pl_pool names;
};

/* Free @rows even if this fails. */
int pl_mem_rows_build(struct pl_mem_rows *rows, struct pl_mem_input *input,
		      const struct pl_mem_rows_plan *plan, struct pl_diag *diag);
void pl_mem_rows_free(struct pl_mem_rows *rows);

#endif
