/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Completing a stack that is deeper than its dump, from an earlier stack of its thread.
 *
 * That the two have a frame in common proves nothing: two callers with frames of one size put
 * their callees at the same addresses. A join therefore needs all of this:
 *
 * - An earlier, whole stack has the outermost frame of the cut one, at the same stack address.
 * - The thread's memory, read after the sample, still holds every return address of that stack
 *   from there to the root. The callers were then the same before the sample and after it.
 * - The thread was never seen to reach any of those frames through other callers, neither before
 *   the sample nor for a while after it. For that, a join comes with claims to check again later.
 */
#ifndef PL_RECORD_JOIN_H
#define PL_RECORD_JOIN_H

#include "util/runtime/stack.h"

struct pl_joiner;

/* Each number stands for the claim that one frame has only one chain of callers. */
struct pl_claims {
	u32 *at;
	size_t nr, capacity;
};

/* Returns NULL without memory. */
struct pl_joiner *pl_joiner_new(const struct pl_frame_abi *abi);
void pl_joiner_free(struct pl_joiner *joiner);

/* Memory that was read before this call no longer counts as read after the samples that follow. */
void pl_joiner_start_batch(struct pl_joiner *joiner);
void pl_joiner_forget_thread(struct pl_joiner *joiner, s32 tid);

/* Takes note of a whole stack: 0 or -ENOMEM. */
int pl_joiner_remember(struct pl_joiner *joiner, s32 tid, const struct pl_runtime_stack *stack);
/*
 * Appends the missing callers to a cut stack, unless it would then have over @max frames, and a
 * claim for each to @claims, which is empty. Returns 0 or -ENOMEM.
 */
int pl_joiner_join(struct pl_joiner *joiner, s32 tid, struct pl_runtime_stack *stack, size_t max,
		   struct pl_claims *claims);
bool pl_joiner_upholds(const struct pl_joiner *joiner, const u32 *claims, size_t nr);

#endif
