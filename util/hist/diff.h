/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows of two profiles side by side. A row goes by its text, since pointers and ids differ. */
#ifndef PL_HIST_DIFF_H
#define PL_HIST_DIFF_H

#include "util/hist/change.h"
#include "util/hist/hists.h"
#include "util/hist/matching.h"

struct pl_diff_row {
	struct pl_change change;
	double p_value;
	bool is_significant;
	const char *const *cells;	/* one for each sort key; safe to print */
};

/* An event that both recordings have. */
struct pl_diff_event {
	const struct pl_profile_event *sides[PL_NR_SIDES];
	struct pl_diff_row total;	/* it has no cells */
	PL_VEC(struct pl_diff_row) rows;
	size_t nr_shown;		/* once they are ordered; those that are hidden come last */
};

struct pl_diff {
	const struct pl_profile *profiles[PL_NR_SIDES];
	PL_VEC(struct pl_diff_event) events;
	struct pl_pool texts;
};

#define PL_SCOPED_DIFF(name) struct pl_diff name __cleanup(pl_diff_free) = {}

/*
 * The profiles must have the same sort keys, and merged tiers. It fails if they share no event, or
 * if the samples of either lack what a key shows.
 */
int pl_diff_build(struct pl_diff *diff, const struct pl_profile *old, const struct pl_profile *new,
		  struct pl_diag *diag);
void pl_diff_free(struct pl_diff *diff);

/* The event of @old that is most like @event of @new. Without one, it fails. */
int pl_find_same_event(const struct pl_profile *old, const struct pl_profile *new,
		       const struct pl_profile_event *event, const struct pl_profile_event **same,
		       struct pl_diag *diag);

/*
 * Whether @row, which may be the total, is significantly slower by more than @percent of its own
 * old time. What adds less than 1% to the whole does not count, so a small new function passes.
 */
bool pl_diff_is_regression(const struct pl_diff_event *event, const struct pl_diff_row *row,
			   double percent);

#endif
