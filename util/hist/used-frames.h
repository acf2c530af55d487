/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The frames that a profile's stacks use. Ids depend on which thread met a frame first. This list
 * does not, so a view goes through it wherever the order of frames could show.
 */
#ifndef PL_HIST_USED_FRAMES_H
#define PL_HIST_USED_FRAMES_H

#include "util/hist/profile.h"

struct pl_used_frames {
	/* In the order of the stacks; in each, the leaf and then the chain. */
	PL_VEC(u32) ids;
	u8 *is_leaf;		/* by id: whether it is some stack's leaf */
};

#define PL_SCOPED_USED_FRAMES(name) struct pl_used_frames name __cleanup(pl_used_frames_free) = {}

/* @event may be PL_NO_EVENT, for the stacks of all events. Returns 0 or -ENOMEM. */
int pl_used_frames_list(struct pl_used_frames *used, const struct pl_profile *profile, u32 event);
void pl_used_frames_free(struct pl_used_frames *used);

#endif
