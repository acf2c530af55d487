/* SPDX-License-Identifier: GPL-2.0-only */
/* A stack as every export shows it: its chain, ending where report counts the sample. */
#ifndef PL_OUTPUT_EXPORT_STEPS_H
#define PL_OUTPUT_EXPORT_STEPS_H

#include "util/hist/profile.h"

struct pl_steps {
	const u32 *chain;
	u32 nr;
	u32 leaf;
	bool adds_leaf;		/* the chain lacks the sample's own address */
};

struct pl_steps pl_steps_of(const struct pl_profile *profile, const struct pl_stack *stack);

/* The number of the frame at @index, from the innermost. */
static inline u32 pl_step(const struct pl_steps *steps, u32 index)
{
	return steps->adds_leaf && !index ? steps->leaf : steps->chain[index - steps->adds_leaf];
}

/* Whether that frame made a call, rather than being stopped by the sample or the kernel. */
static inline bool pl_step_is_call(const struct pl_profile *profile, const struct pl_steps *steps,
				   u32 index)
{
	const struct pl_frame *frame = profile->frames.at[pl_step(steps, index)];

	if (index <= frame->level)
		return false;
	return frame->cpumode ==
	       profile->frames.at[pl_step(steps, index - frame->level - 1)]->cpumode;
}

/* As pl_frame_source(), but for a call it gives the call's line, not that of what follows. */
int pl_step_source(struct pl_namer *namer, const struct pl_frame *frame, bool is_call,
		   struct pl_source_frame *source, size_t max, struct pl_diag *diag);

/* Its function's name as report has it; without one, "[libfoo.so]". Safe to print. */
void pl_put_step_name(struct pl_buffer *out, const struct pl_frame *frame);

#endif
