/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where in a function the selected samples were: at an instruction of its own, or under one of its
 * calls. A sample counts once, at the innermost of the function's frames.
 */
#ifndef PL_HIST_SITES_H
#define PL_HIST_SITES_H

#include "util/hist/selection.h"

struct pl_site {
	struct pl_site_key {
		const struct pl_frame *frame;
		const struct pl_frame *callee;	/* NULL for the function's own samples */
	} key;
	struct pl_weight weight;
};

/* Whether a frame is one of the function's. */
typedef bool (*pl_frame_test_fn)(const struct pl_frame *frame, const void *context);

/* Fills a table of struct pl_site. Returns 0 or -ENOMEM; free the table in any case. */
int pl_sites_add_up(struct pl_table *sites, const struct pl_selection *selection,
		    pl_frame_test_fn test, const void *context);

/* The offset in the function of a byte of the site's instruction. */
static inline u64 pl_site_offset(const struct pl_site *site)
{
	const struct pl_frame *frame = site->key.frame, *callee = site->key.callee;
	/* An interrupt or a fault leaves the address of the instruction itself. */
	bool is_call = callee && callee->cpumode == frame->cpumode;

	/* A return address follows its call, but an expanded frame has stepped back already. */
	return frame->offset - (is_call && frame->offset && !frame->expanded);
}

#endif
