/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of this folder share with each other alone. */
#ifndef PL_PROFILE_INTERNAL_H
#define PL_PROFILE_INTERNAL_H

#include "util/profile/frames.h"

/* frames.c. The first three return the one copy of their argument, or NULL without memory. */
const struct pl_object *pl_frames_object(struct pl_frames *frames, const struct pl_object *object);
const struct pl_frame_symbol *pl_frames_symbol(struct pl_frames *frames,
					       const struct pl_frame_symbol *symbol);
const struct pl_frame *pl_frames_add(struct pl_frames *frames, const struct pl_frame *frame);
/* The same for any other thing of @size bytes, which must have no padding. */
const void *pl_frames_keep(struct pl_frames *frames, const void *data, size_t size);
/* The frame whose first fields are those of @key; or NULL. */
const struct pl_frame *pl_frames_find(struct pl_frames *frames, const struct pl_frame *key);

/* objects.c. Sets the object, dso, place and pid of a frame that has its address and mapping. */
int pl_find_object(struct pl_namer *namer, const struct pl_process *process,
		   struct pl_frame *frame);

static inline bool pl_may_have_inlined(const struct pl_frames *frames,
				       const struct pl_function *function)
{
	return function->inlines || (frames->infer_inlined && function->debug_info);
}

/* The function that lies at an address. */
struct pl_extent_of_code {
	u64 start, end;
	u64 sole_end;	/* up to here, no other symbol lies within it */
};

/* namer.c. For a user's address, where the timeline found @place: 1, 0 if none, or -ENOMEM. */
int pl_find_extent(struct pl_namer *namer, const struct pl_process *process, u64 ip,
		   const struct pl_place *place, struct pl_extent_of_code *extent);

#endif
