/* SPDX-License-Identifier: GPL-2.0-only */
/* The columns of numbers in a table of operations. Each is one row in mem-columns.c. */
#ifndef PL_HIST_MEM_COLUMNS_H
#define PL_HIST_MEM_COLUMNS_H

#include "util/hist/mem-sums.h"

enum pl_mem_format {
	PL_MEM_AS_COUNT,
	PL_MEM_AS_PERCENT,
	PL_MEM_AS_MEAN,
	PL_MEM_AS_TAIL,		/* pl_mem_tail_latency() */
};

struct pl_mem_column {
	const char *title;
	enum pl_mem_format format;
	enum pl_mem_count part;
	u32 whole;		/* a bit for each count whose sum it is divided by */
};

#define PL_NR_MEM_COLUMNS 10

extern const struct pl_mem_column pl_mem_columns[PL_NR_MEM_COLUMNS];

/* What @column's value is divided by. If that is 0, it has no value, unless it is a count. */
u64 pl_mem_column_whole(const struct pl_mem_column *column, const struct pl_mem_counts *counts);

#endif
