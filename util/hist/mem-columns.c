// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/mem-columns.h"

#define ACCESSES	(1 << PL_COUNT_LOADS | 1 << PL_COUNT_STORES)
#define MISS_RATE(text, miss, among)							\
	{ .title = text, .format = PL_MEM_AS_PERCENT, .part = PL_COUNT_MISSES + (miss),	\
	  .whole = among }

const struct pl_mem_column pl_mem_columns[PL_NR_MEM_COLUMNS] = {
	{ .title = "Records", .part = PL_COUNT_OPS },
	{ .title = "Loads", .part = PL_COUNT_LOADS },
	{ .title = "Stores", .part = PL_COUNT_STORES },
	{ .title = "Branches", .part = PL_COUNT_BRANCHES },
	MISS_RATE("L1-miss", PL_OP_MISS_L1D, ACCESSES),
	MISS_RATE("LLC-miss", PL_OP_MISS_LLC, ACCESSES),
	MISS_RATE("TLB-miss", PL_OP_MISS_TLB, ACCESSES),
	MISS_RATE("Mispred", PL_OP_MISS_BRANCH, 1 << PL_COUNT_BRANCHES),
	{ .title = "Mean-lat", .format = PL_MEM_AS_MEAN, .part = PL_COUNT_CYCLES,
	  .whole = 1 << PL_COUNT_TIMED },
	{ .title = "P99-lat", .format = PL_MEM_AS_TAIL, .whole = 1 << PL_COUNT_TIMED },
};

u64 pl_mem_column_whole(const struct pl_mem_column *column, const struct pl_mem_counts *counts)
{
	u64 sum = 0;

	for (u32 set = column->whole; set; set &= set - 1)
		sum += counts->of[__builtin_ctz(set)];
	return sum;
}
