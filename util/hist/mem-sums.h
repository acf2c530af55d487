/* SPDX-License-Identifier: GPL-2.0-only */
/* Operations, added up. Every view of latencies and misses counts them here. */
#ifndef PL_HIST_MEM_SUMS_H
#define PL_HIST_MEM_SUMS_H

#include "util/hist/mem-bins.h"
#include "util/sample/mem-op.h"

enum pl_mem_count {
	PL_COUNT_OPS,
	PL_COUNT_LOADS,
	PL_COUNT_STORES,
	PL_COUNT_BRANCHES,
	PL_COUNT_MISSES,	/* one for each enum pl_op_miss */
	PL_COUNT_TIMED = PL_COUNT_MISSES + PL_NR_OP_MISSES,	/* those that have a latency */
	PL_COUNT_CYCLES,
	PL_NR_MEM_COUNTS,
};

struct pl_mem_counts {
	u64 of[PL_NR_MEM_COUNTS];
};

void pl_mem_counts_add(struct pl_mem_counts *counts, const struct pl_mem_op *op);
void pl_mem_counts_merge(struct pl_mem_counts *counts, const struct pl_mem_counts *more);

/* The counts, and how latencies and sources are spread. All zeroes is an empty one. */
struct pl_mem_sums {
	struct pl_mem_counts counts;
	struct pl_bins latencies;
	struct pl_bins sources;		/* of the loads, by enum pl_mem_source */
	u32 longest;
};

/* Call this after the last addition, and before the bins are read. */
void pl_mem_sums_finish(struct pl_mem_sums *sums);
/* The latency that 99% do not exceed. It is exact up to 127 cycles, then at most 1/64 too high. */
u32 pl_mem_tail_latency(const struct pl_mem_sums *sums);
/* Empties @sums, but keeps its memory for the next row. */
void pl_mem_sums_clear(struct pl_mem_sums *sums);
void pl_mem_sums_free(struct pl_mem_sums *sums);

#define PL_TALLY_FEW 3

/*
 * Sums in 16 bytes. A table by data address has millions of rows, of which most see only an
 * operation or two. A tally holds that many as they are, and only then allocates sums. All zeroes
 * is an empty one.
 */
union pl_mem_tally {
	struct {
		u8 nr;
		u8 traits[PL_TALLY_FEW];
		u16 latencies[PL_TALLY_FEW], sources[PL_TALLY_FEW];
	} few;
	struct {
		u8 nr;		/* above PL_TALLY_FEW */
		struct pl_mem_sums *sums;
	} many;
};

/* These return 0 or -ENOMEM. The second leaves @more empty. */
int pl_mem_tally_add(union pl_mem_tally *tally, const struct pl_mem_op *op);
int pl_mem_tally_absorb(union pl_mem_tally *tally, union pl_mem_tally *more);
int pl_mem_sums_add_tally(struct pl_mem_sums *sums, const union pl_mem_tally *tally);
struct pl_mem_counts pl_mem_tally_counts(const union pl_mem_tally *tally);
/* Orders tallies by all that a table shows of them, the larger first. */
int pl_mem_tally_compare(const union pl_mem_tally *a, const union pl_mem_tally *b);
void pl_mem_tally_free(union pl_mem_tally *tally);

#endif
