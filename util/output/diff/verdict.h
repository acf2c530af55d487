/* SPDX-License-Identifier: GPL-2.0-only */
/* The words for what a comparison found. */
#ifndef PL_OUTPUT_DIFF_VERDICT_H
#define PL_OUTPUT_DIFF_VERDICT_H

#include "util/hist/diff.h"

/* "slower", "faster" or "noise". */
const char *pl_diff_verdict(const struct pl_diff_row *row);
/* Appends a period as "1.25s" or "310ms" if it @is_time, and else as "12.5M". */
void pl_put_amount(struct pl_buffer *out, u64 period, bool is_time);
/* Appends "+30.0%", "new" or "gone". */
void pl_put_growth(struct pl_buffer *out, struct pl_change change);
/* Appends a sentence on the total, and on how many rows changed. */
void pl_put_summary_of_diff(struct pl_buffer *out, const struct pl_diff_event *event);

/* For --fail-over: fails, and names the worst row, if any is a regression of over @percent. */
int pl_diff_check(const struct pl_diff *diff, double percent, struct pl_diag *diag);

#endif
