/* SPDX-License-Identifier: GPL-2.0-only */
/* The user call chains of "--call-graph dwarf" samples, through native and JIT code. */
#ifndef PL_PROFILE_UNWIND_H
#define PL_PROFILE_UNWIND_H

#include "util/profile/map-dso.h"
#include "util/symbol/unwinder.h"

/* Each thread needs its own. */
struct pl_sample_unwinder;

static inline bool pl_event_dumps_stack(const struct pl_event *event)
{
	return (event->attr.sample_type & PERF_SAMPLE_REGS_USER) &&
	       (event->attr.sample_type & PERF_SAMPLE_STACK_USER);
}

/* Whether we can unwind the recording's architecture; if not, no sample gives any address. */
bool pl_can_unwind(const struct pl_recording *rec);

/* Returns NULL without memory. */
struct pl_sample_unwinder *pl_sample_unwinder_new(const struct pl_timeline *timeline,
						  struct pl_map_dsos *dsos);
void pl_sample_unwinder_free(struct pl_sample_unwinder *self);
/* For when another epoch's timeline has taken the place of the old. The dsos' rules are kept. */
void pl_sample_unwinder_forget_timeline(struct pl_sample_unwinder *self);

/*
 * Stores the user ip and then its callers, at most @max, as perf prints them:
 * each caller one byte before its return address. They follow the kernel's
 * part of the sample's own chain. Returns their number, which is 0 for a
 * sample without user registers, or an error. A frame of an interpreter gets the
 * address that stands for its method, where there is one; see struct pl_interpreter.
 */
int pl_sample_unwind(struct pl_sample_unwinder *self, const struct pl_event *event,
		     const struct pl_sample *sample, struct pl_moment moment, u64 *addresses,
		     size_t max, struct pl_diag *diag);
/*
 * After pl_sample_unwind() has returned at least one address: how that stack ended, and each
 * frame's stack and frame pointer. The result is valid until the next sample is unwound.
 */
const struct pl_unwind_details *pl_sample_unwind_details(const struct pl_sample_unwinder *self);

#endif
