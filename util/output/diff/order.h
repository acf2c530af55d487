/* SPDX-License-Identifier: GPL-2.0-only */
/* Which rows of a comparison are shown, and in which order. */
#ifndef PL_OUTPUT_DIFF_ORDER_H
#define PL_OUTPUT_DIFF_ORDER_H

#include "util/output/diff/options.h"

/* For --compute: "delta", "delta-abs", "ratio" or "wdiff:1,2". */
int pl_compute_parse(struct pl_diff_options *options, const char *text, struct pl_diag *diag);

/* The value of the column that --compute chooses. */
double pl_diff_computed(const struct pl_diff_options *options, const struct pl_diff_event *event,
			const struct pl_diff_row *row);

/* Sorts the rows that @options show, and moves the rest to the end. Returns 0 or -ENOMEM. */
int pl_diff_order_rows(struct pl_diff *diff, const struct pl_diff_options *options);

#endif
