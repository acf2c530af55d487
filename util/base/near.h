/* SPDX-License-Identifier: GPL-2.0-only */
/* Picks, from many names, the few that a user may have meant by one that matched nothing. */
#ifndef PL_BASE_NEAR_H
#define PL_BASE_NEAR_H

#include "util/base/buffer.h"

#define PL_NEAR_NAMES 3

/* Set ->wanted, and leave the rest zero. */
struct pl_near {
	const char *wanted;
	struct pl_near_name {
		char text[256];
		size_t distance;
	} best[PL_NEAR_NAMES];
	size_t nr;
};

/* Offers @name, whose likeness is judged by its short form @stem. The order does not matter. */
void pl_near_offer(struct pl_near *near, const char *name, const char *stem);
/* Appends "did you mean 'a' or 'b'?", or @otherwise if nothing is near. */
void pl_put_near(struct pl_buffer *out, const struct pl_near *near, const char *otherwise);

#endif
