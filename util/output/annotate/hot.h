/* SPDX-License-Identifier: GPL-2.0-only */
/* The profile by function and address. Each compilation of a JIT function is one of its own. */
#ifndef PL_OUTPUT_ANNOTATE_HOT_H
#define PL_OUTPUT_ANNOTATE_HOT_H

#include "util/output/annotate/annotate.h"

enum pl_miss { PL_MISS_L1D, PL_MISS_LLC, PL_MISS_TLB, PL_MISS_BRANCH, PL_NR_MISSES };

/* What SPE saw. */
struct pl_op_counts {
	u64 ops;
	u64 timed, cycles;	/* the operations that have a total latency, and its sum */
	u64 misses[PL_NR_MISSES];
};

struct pl_hot_spot {
	u64 offset;		/* in the function */
	struct pl_weight weight;
	struct pl_op_counts spe;
};

struct pl_hot_function {
	struct pl_hot_key {
		const void *scope;
		u64 start;
	} key;
	const struct pl_frame *frame;	/* one in it */
	struct pl_weight weight;
	bool is_chosen;
	struct pl_table spots;		/* if it is */
	/* private */
	u64 symbol_period;		/* with merged tiers, that of all compilations */
	size_t symbol_number;
	int likeness;			/* to the symbol asked for */
};

/* Fills ->functions and ->chosen. */
int pl_hot_choose(struct pl_annotation *annotation, struct pl_diag *diag);
/* Sets *@spot to NULL if @frame is not in a chosen function. 0 or -ENOMEM. */
int pl_hot_spot(struct pl_annotation *annotation, const struct pl_frame *frame,
		struct pl_hot_spot **spot);

/* Adds the recording's SPE records, if it has any, to the spots. */
int pl_hot_add_latencies(struct pl_annotation *annotation, struct pl_diag *diag);
void pl_op_counts_add(struct pl_op_counts *sum, const struct pl_op_counts *more);

#endif
