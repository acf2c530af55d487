/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which processes lost the names of JIT frames, and why. Whoever names the samples counts each one
 * that has such a frame, be it the sample's own address or a caller. The warnings then name the
 * process, the cause and the cure, and leave out what bears on less than 1% of the samples.
 */
#ifndef PL_ATTACH_LOSSES_H
#define PL_ATTACH_LOSSES_H

#include "util/attach/attach.h"

/* Whether a frame with @status has no name, or a name that may be wrong. */
static inline bool pl_jit_is_loss(enum pl_jit_status status)
{
	return status >= PL_JIT_IN_DOUBT && status != PL_JIT_INJECTED;
}

/* Counts a sample by the status of its innermost frame that is a loss. Any thread may call it. */
void pl_count_jit_loss(struct pl_attachment *attachment, const struct pl_process *process,
		       enum pl_jit_status status);

/*
 * The same for a caller at @addr, unless no code is mapped there: a walk of frame pointers can
 * end in numbers that had no name to lose. Returns whether the sample was counted.
 */
bool pl_count_lost_caller(struct pl_attachment *attachment, const struct pl_process *process,
			  enum pl_jit_status status, u64 addr, struct pl_moment moment);

/* @nr_samples is the number of samples that were looked at, named or not. */
void pl_warn_of_jit_losses(const struct pl_attachment *attachment, u64 nr_samples,
			   struct pl_diag *diag);

#endif
