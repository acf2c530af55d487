/* SPDX-License-Identifier: GPL-2.0-only */
/* The counters of perf c2c: at which level an access was served, and what its snoop found. */
#ifndef PL_HIST_MEM_LEVELS_H
#define PL_HIST_MEM_LEVELS_H

#include "util/sample/mem-op.h"

enum pl_level_count {
	PL_LC_RECORDS,
	PL_LC_LOCKED,
	PL_LC_BLOCKED_BY_DATA,
	PL_LC_BLOCKED_BY_ADDRESS,
	PL_LC_UNMAPPED,		/* its code or its data is in no mapping; the caller counts this */
	PL_LC_NO_OPERATION,	/* it is neither a load nor a store */

	PL_LC_LOADS,
	PL_LC_LOAD_NO_ADDRESS,
	PL_LC_LOAD_UNCACHED,
	PL_LC_LOAD_IO,
	PL_LC_LOAD_MISS,
	PL_LC_FILL_BUFFER,
	PL_LC_L1,
	PL_LC_L2,
	PL_LC_LLC,		/* without the next */
	PL_LC_LOCAL_HITM,
	PL_LC_REMOTE_HITM,
	PL_LC_REMOTE_HIT,
	PL_LC_LOCAL_PEER,
	PL_LC_REMOTE_PEER,
	PL_LC_LOCAL_DRAM,
	PL_LC_REMOTE_DRAM,
	PL_LC_EXCLUSIVE,
	PL_LC_SHARED,

	PL_LC_STORES,
	PL_LC_STORE_NO_ADDRESS,
	PL_LC_STORE_UNCACHED,
	PL_LC_STORE_L1_HIT,
	PL_LC_STORE_L1_MISS,
	PL_LC_STORE_NO_LEVEL,
	PL_NR_LEVEL_COUNTS,
};

/* A set of counters is a word with a bit for each. It stands for their sum. */
#define PL_LC(name)		(1U << PL_LC_##name)

#define PL_LC_HITMS		(PL_LC(LOCAL_HITM) | PL_LC(REMOTE_HITM))
#define PL_LC_PEERS		(PL_LC(LOCAL_PEER) | PL_LC(REMOTE_PEER))
#define PL_LC_LLC_HITS		(PL_LC(LLC) | PL_LC(LOCAL_HITM))
#define PL_LC_LLC_MISSES	(PL_LC(LOCAL_DRAM) | PL_LC(REMOTE_DRAM) | PL_LC(REMOTE_HITM) | \
				 PL_LC(REMOTE_HIT))
/* The loads and the stores whose level is known. */
#define PL_LC_PLACED_LOADS	(PL_LC(FILL_BUFFER) | PL_LC(L1) | PL_LC(L2) | PL_LC_LLC_HITS | \
				 PL_LC_LLC_MISSES)
#define PL_LC_PLACED_STORES	(PL_LC(STORE_L1_HIT) | PL_LC(STORE_L1_MISS) | PL_LC(STORE_NO_LEVEL))

struct pl_level_counts {
	u64 of[PL_NR_LEVEL_COUNTS];
};

/* The set of counters that @op adds one to. */
u32 pl_levels_of(const struct pl_mem_op *op);

static inline void pl_level_counts_add(struct pl_level_counts *counts, u32 set)
{
	for (; set; set &= set - 1)
		counts->of[__builtin_ctz(set)]++;
}

static inline void pl_level_counts_merge(struct pl_level_counts *counts,
					 const struct pl_level_counts *more)
{
	for (int i = 0; i < PL_NR_LEVEL_COUNTS; i++)
		counts->of[i] += more->of[i];
}

static inline u64 pl_level_sum(const struct pl_level_counts *counts, u32 set)
{
	u64 sum = 0;

	for (; set; set &= set - 1)
		sum += counts->of[__builtin_ctz(set)];
	return sum;
}

#endif
