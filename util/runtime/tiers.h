/* SPDX-License-Identifier: GPL-2.0-only */
/* What runtimes add to a function's name to say how it was compiled. */
#ifndef PL_RUNTIME_TIERS_H
#define PL_RUNTIME_TIERS_H

#include "util/base/buffer.h"

enum pl_tier {
	PL_TIER_UNKNOWN,	/* the name does not say */
	PL_TIER_INTERPRETED,
	PL_TIER_BASELINE,
	PL_TIER_MIDDLE,
	PL_TIER_OPTIMISED,
};

#define PL_NR_TIERS (PL_TIER_OPTIMISED + 1)

/* A JIT name taken apart. All compilations of a function have the same tag and text. */
struct pl_tiered_name {
	const char *tag;	/* the kind of code, such as "JS:"; or "" */
	const char *text;	/* points into the name, and does not end at a NUL */
	size_t length;
	enum pl_tier tier;
};

/* A name of no known form comes back whole, with an unknown tier. */
struct pl_tiered_name pl_split_tier(const char *name);

/* Appends the tag and the text of @name, and no NUL. */
void pl_put_without_tier(struct pl_buffer *out, const char *name);

/* Such as "baseline". */
const char *pl_tier_name(enum pl_tier tier);

static inline enum pl_tier pl_tier_of(const char *name)
{
	return pl_split_tier(name).tier;
}

#endif
