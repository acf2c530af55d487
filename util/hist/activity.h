/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * When, and in which thread, the samples of a stack were taken. The recording's time is cut into a
 * fixed number of equal *slots*, and a sort key that is never shown keeps stacks apart by slot and
 * thread. So each of a thread's distinct stacks is kept at most once for each slot.
 */
#ifndef PL_HIST_ACTIVITY_H
#define PL_HIST_ACTIVITY_H

#include "util/hist/profile.h"

#define PL_NR_SLOTS 480

/* The sum of the periods in each slot. */
struct pl_slot_sums {
	u64 periods[PL_NR_SLOTS];
};

struct pl_provenance {
	s32 pid, tid;
	u32 process;	/* its index in the timeline plus one; or 0 */
	u32 slot;
};

/* Makes the key the last of @order. It may read the samples, to find the first and the last. */
int pl_activity_add_key(struct pl_sort_order *order, struct pl_session *session,
			struct pl_diag *diag);

/* For a stack of a profile that has the key. */
struct pl_provenance pl_stack_provenance(const struct pl_profile *profile,
					 const struct pl_stack *stack);

/* The nanoseconds from the start of the first slot to that of @slot; 0 if samples have no time. */
u64 pl_slot_start(const struct pl_session *session, u32 slot);

#endif
