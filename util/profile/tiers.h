/* SPDX-License-Identifier: GPL-2.0-only */
/* What runtimes add to a function's name to say how it was compiled. */
#ifndef PL_PROFILE_TIERS_H
#define PL_PROFILE_TIERS_H

#include "util/base/buffer.h"

/* Appends @name without its tier, and no NUL: all compilations of a function give the same. */
void pl_put_without_tier(struct pl_buffer *out, const char *name);

enum pl_tier {
	PL_TIER_UNKNOWN,	/* the name does not say */
	PL_TIER_INTERPRETED,
	PL_TIER_BASELINE,
	PL_TIER_MIDDLE,
	PL_TIER_OPTIMISED,
};

enum pl_tier pl_tier_of(const char *name);

#endif
