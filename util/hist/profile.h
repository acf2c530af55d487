/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The samples, added up by thread and stack. Reports, exports and annotation
 * are views of it. It is the same with any number of threads, and its size
 * follows the distinct stacks. It points into the session.
 */
#ifndef PL_HIST_PROFILE_H
#define PL_HIST_PROFILE_H

#include "util/profile/session.h"

struct pl_profile_options {
	bool chains;		/* else every stack is empty but for its ->leaf */
	bool by_cpu;		/* else every ->cpu is -1 */
	bool any_thread;	/* faster: every ->pid and ->tid is -1 */
	bool by_function;	/* faster: a frame may stand for all of its function */
	bool any_frame;		/* leave --dsos and --symbols to the view */
	const struct pl_event *event;	/* the only one wanted; or NULL */
	/* Optional, and called in parallel. Samples with different texts are kept apart. */
	void (*label)(void *context, const struct pl_sampled *sampled, struct pl_buffer *text);
	void *context;
};

/* Frames go by their numbers in the profile. */
struct pl_stack {
	const char *comm;
	const char *label;	/* NULL without ->label(); equal ones are one */
	s32 pid, tid, cpu;
	u32 event;		/* its index in the session */
	u32 leaf;		/* the sample's own address; never an inlined frame */
	u32 depth;
	u32 chain[];		/* innermost first; as a rule it starts at the leaf's address */
};

struct pl_weight {
	u64 count, period;
};

struct pl_profile_entry {
	const struct pl_stack *stack;
	struct pl_weight weight;
};

struct pl_profile {
	struct pl_session *session;
	/* Both in the order in which the recording first has them. */
	PL_VEC(struct pl_profile_entry) entries;
	PL_VEC(const struct pl_frame *) frames;
	/* For each event, what 100% is: with all that the filters but time and CPU hide. */
	struct pl_weight *totals;
	/* private */
	struct pl_buffer stacks;
};

#define PL_SCOPED_PROFILE(name) struct pl_profile name __cleanup(pl_profile_free) = {}

int pl_profile_build(struct pl_profile *profile, struct pl_session *session,
		     const struct pl_profile_options *options, struct pl_diag *diag);
void pl_profile_free(struct pl_profile *profile);

static inline void pl_weight_add(struct pl_weight *sum, struct pl_weight more)
{
	sum->count += more.count;
	sum->period += more.period;
}

#endif
