/* SPDX-License-Identifier: GPL-2.0-only */
/* The call graph under a row. Private to this folder. */
#ifndef PL_OUTPUT_REPORT_CALL_GRAPH_H
#define PL_OUTPUT_REPORT_CALL_GRAPH_H

#include "util/base/outfile.h"
#include "util/output/report/rows.h"

/* Appends to @text, and writes that to @out whenever it has grown large. */
int pl_put_call_graph(const struct pl_report_rows *rows, const struct pl_row *row,
		      struct pl_buffer *text, struct pl_outfile *out, struct pl_diag *diag);

/* "12.50%" with at least @width characters: red from 5, and green above a half. */
void pl_put_percent(struct pl_buffer *out, double percent, int width, bool colour);

#define PL_REPORT_FLUSH_SIZE (256 * 1024)

#endif
