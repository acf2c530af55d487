/* SPDX-License-Identifier: GPL-2.0-only */
/* Shares of a profile, as perf reads and shows them. */
#ifndef PL_OUTPUT_PERCENT_H
#define PL_OUTPUT_PERCENT_H

#include "util/base/buffer.h"
#include "util/base/diag.h"
#include "util/hist/weight.h"

#define PL_COLOUR_END "\033[m"
/* As in perf, a share is red from the first of these, and green above the second. */
#define PL_HOT_PERCENT	5.0
#define PL_WARM_PERCENT	0.5

/* "12.5" or "12.5%", in @size bytes of the string @text. */
int pl_percent_parse(double *percent, const char *text, size_t size, struct pl_diag *diag);

/* Returns whether it started a colour. */
bool pl_put_percent_colour(struct pl_buffer *out, double percent);
/* "12.50%" with at least @width characters. */
void pl_put_percent(struct pl_buffer *out, double percent, int width, bool colour);
/* A number of samples as perf's headings have it: "893 ", or "12K". */
void pl_put_rough_count(struct pl_buffer *out, u64 count);

#endif
