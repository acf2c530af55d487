/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where each function of a profile stands in the source. Some runtimes put that in the name. For
 * the others it is the first line that any of the function's code is known to have.
 */
#ifndef PL_HIST_LOCATIONS_H
#define PL_HIST_LOCATIONS_H

#include "util/hist/used-frames.h"

struct pl_location {
	const struct pl_frame_symbol *symbol;
	const char *file;	/* raw; NULL if unknown */
	u32 line;		/* or 0 */
};

/* Fills @locations, a table of struct pl_location. Free it with pl_table_free() in any case. */
int pl_locations_find(struct pl_table *locations, const struct pl_profile *profile,
		      const struct pl_used_frames *used, struct pl_diag *diag);

/* The location of the frame's function. What is not known is left empty. */
struct pl_location pl_location_of(const struct pl_table *locations, const struct pl_frame *frame);

/* Appends "lib/parse.js:12", or with @is_full the whole path. The text is safe to print. */
void pl_put_location(struct pl_buffer *out, struct pl_location location, bool is_full);

#endif
