/* SPDX-License-Identifier: GPL-2.0-only */
/* The three blocks of totals at the top of c2c report. */
#ifndef PL_OUTPUT_MEM_C2C_TOTALS_H
#define PL_OUTPUT_MEM_C2C_TOTALS_H

#include "util/output/mem/c2c.h"

/* @title goes between two rules, after @indent spaces. */
void pl_c2c_put_banner(struct pl_buffer *out, int indent, const char *title);
void pl_c2c_put_totals(struct pl_buffer *out, const struct pl_c2c *c2c,
		       const struct pl_c2c_view *view, const struct pl_session *session);

#endif
