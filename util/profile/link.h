/* SPDX-License-Identifier: GPL-2.0-only */
/* A link is one frame of one sample. */
#ifndef PL_PROFILE_LINK_H
#define PL_PROFILE_LINK_H

#include "util/profile/frames.h"

enum {
	PL_LINK_NAMED		= 1 << 0,	/* the frame has a symbol */
	PL_LINK_INLINED		= 1 << 1,	/* it has an ->outer frame */
	PL_LINK_KERNEL		= 1 << 2,
	/* The frame is one byte before the return address, which may lie past its function. */
	PL_LINK_PAST_END	= 1 << 3,
	PL_LINK_HIDES_INLINED	= 1 << 4,	/* as the frame's ->hides_inlined */
	PL_LINK_LACKS_FILE	= 1 << 5,	/* it has no name, as its file could not be used */
};

/* It has what every sample needs, since reading the frame would miss the cache. */
struct pl_link {
	u64 ip;		/* as the sample has it; a shared frame does not */
	u32 id;
	u8 status;	/* enum pl_jit_status */
	u8 flags;
};

static inline u8 pl_link_flags(const struct pl_frame *frame)
{
	bool lacks_file = !frame->symbol && frame->dso && pl_dso_lacks_file(frame->dso);

	return (frame->symbol ? PL_LINK_NAMED : 0) | (frame->outer ? PL_LINK_INLINED : 0) |
	       (lacks_file ? PL_LINK_LACKS_FILE : 0) |
	       (frame->hides_inlined ? PL_LINK_HIDES_INLINED : 0) |
	       (frame->cpumode == PERF_RECORD_MISC_KERNEL ? PL_LINK_KERNEL : 0);
}

#endif
