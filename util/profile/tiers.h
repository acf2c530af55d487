/* SPDX-License-Identifier: GPL-2.0-only */
/* What runtimes add to a function's name to say how it was compiled. */
#ifndef PL_PROFILE_TIERS_H
#define PL_PROFILE_TIERS_H

#include "util/base/buffer.h"

/* Appends @name without its tier, and no NUL: all compilations of a function give the same. */
void pl_put_without_tier(struct pl_buffer *out, const char *name);
/* The tier as it stands in @name: "*" or "OptimizedTier1". Empty if there is none. */
struct pl_bytes pl_tier_of(const char *name);

#endif
