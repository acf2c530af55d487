/* SPDX-License-Identifier: GPL-2.0-only */
/* How a comparison is shown. */
#ifndef PL_OUTPUT_DIFF_OPTIONS_H
#define PL_OUTPUT_DIFF_OPTIONS_H

#include "util/hist/diff.h"

/* perf's ways to compare a row. */
enum pl_compute { PL_DELTA_ABS, PL_DELTA, PL_RATIO, PL_WEIGHTED_DIFF };

enum pl_diff_order {
	PL_BY_CHANGE,	/* the significant rows first, and then by the time gained or lost */
	PL_BY_BASELINE,
	PL_BY_COMPUTED,
};

struct pl_diff_options {
	enum pl_compute compute;
	s64 weights[PL_NR_SIDES];	/* for the weighted difference */
	enum pl_diff_order order;
	double min_percent;		/* that a row needs on one side, unless it is significant */
	const char *separator;		/* or NULL */
	bool baseline_only, show_period, quiet, colour;
};

#endif
