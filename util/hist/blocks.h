/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The cycles of basic blocks. A branch record has the cycles since the branch before it, which are
 * those of the code between the two. As in perf, a block goes by the branch that ends it, and
 * starts at the lowest address of its function from which it was seen to run.
 */
#ifndef PL_HIST_BLOCKS_H
#define PL_HIST_BLOCKS_H

#include "util/hist/events.h"

struct pl_block {
	struct pl_block_key {
		const struct pl_frame_symbol *symbol;
		const struct pl_function *function;
		u64 event, offset;
	} key;
	const struct pl_frame *end;
	u64 length;	/* in bytes, up to its branch; 0 if its start was never seen */
	u64 runs, cycles;
};

struct pl_block_totals {
	u64 cycles;		/* in code without a name too */
	u64 named_cycles;
	u64 averages;		/* the sum of each block's average */
};

struct pl_blocks {
	struct pl_session *session;
	struct pl_profile_events events;	/* their totals are of branches */
	struct pl_block_totals *totals;		/* by event */
	PL_VEC(struct pl_block) sorted;		/* event by event, most cycles first */
};

#define PL_SCOPED_BLOCKS(name) struct pl_blocks name __cleanup(pl_blocks_free) = {}

/* Fails if the recording has no branch records with cycles. */
int pl_blocks_build(struct pl_blocks *blocks, struct pl_session *session, struct pl_diag *diag);
void pl_blocks_free(struct pl_blocks *blocks);

/* The frame at the start of @block; or at that of its function, if its own is unknown. */
struct pl_frame pl_block_start(const struct pl_block *block);

static inline u64 pl_block_average(const struct pl_block *block)
{
	return block->cycles / block->runs;
}

#endif
