/* SPDX-License-Identifier: GPL-2.0-only */
/* Shares of a profile, as perf reads and shows them. */
#ifndef PL_OUTPUT_PERCENT_H
#define PL_OUTPUT_PERCENT_H

#include "util/base/buffer.h"
#include "util/base/diag.h"
#include "util/hist/weight.h"

#define PL_COLOUR_END "\033[m"

/* "12.5" or "12.5%", in @size bytes of the string @text. */
int pl_percent_parse(double *percent, const char *text, size_t size, struct pl_diag *diag);

/* Red from 5, and green above a half. Returns whether it started a colour. */
bool pl_put_percent_colour(struct pl_buffer *out, double percent);
/* "12.50%" with at least @width characters. */
void pl_put_percent(struct pl_buffer *out, double percent, int width, bool colour);

#endif
