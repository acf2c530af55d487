/* SPDX-License-Identifier: GPL-2.0-only */
/* The records, added up by a view's sort key. Its size follows the rows, never the records. */
#ifndef PL_OUTPUT_SPE_SUMMARY_H
#define PL_OUTPUT_SPE_SUMMARY_H

#include "util/output/spe/histogram.h"
#include "util/output/spe/spe.h"

enum pl_spe_sum {
	PL_SPE_SUM_RECORDS,
	PL_SPE_SUM_LOADS,
	PL_SPE_SUM_STORES,
	PL_SPE_SUM_BRANCHES,
	PL_SPE_SUM_L1_MISSES,		/* these three among loads and stores */
	PL_SPE_SUM_LLC_MISSES,
	PL_SPE_SUM_TLB_MISSES,
	PL_SPE_SUM_MISPREDICTS,		/* among branches */
	PL_SPE_SUM_TIMED,		/* records with a total latency */
	PL_SPE_SUM_CYCLES,
	PL_SPE_NR_SUMS,
};

/* A source without a name is its own number plus this; the last stands for all higher ones. */
#define PL_SPE_RAW_SOURCES PL_FROM_NUMBERED

struct pl_spe_stats {
	u64 sums[PL_SPE_NR_SUMS];
	struct pl_histogram latencies;	/* see pl_spe_tail_latency() */
	struct pl_histogram sources;	/* of loads, by enum pl_mem_source; sorted in the end */
	u16 longest;
};

struct pl_spe_row {
	struct pl_spe_row_key {
		const void *what;	/* a symbol, or an interned source line */
		const char *object;
		u64 address;		/* of an instruction in its module, or of a cache line */
		s64 pid;		/* of a cache line; -1 for the kernel's, or if unknown */
	} key;
	const struct pl_frame *frame;	/* any of its own; NULL for data, and in a bare buffer */
	struct pl_spe_stats stats;
};

struct pl_spe_summary {
	enum pl_spe_sort sort;
	struct pl_table rows;		/* in no fixed order */
	struct pl_spe_stats total;
};

int pl_spe_summary_build(struct pl_spe_summary *summary, const struct pl_spe_view *view,
			 struct pl_diag *diag);
void pl_spe_summary_free(struct pl_spe_summary *summary);

/* The latency that 99% do not exceed: exact up to 127 cycles, then at most 1/64 too high. */
unsigned int pl_spe_tail_latency(const struct pl_spe_stats *stats);

#endif
