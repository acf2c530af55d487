/* SPDX-License-Identifier: GPL-2.0-only */
/* The call graph under a row. Private to this folder. */
#ifndef PL_OUTPUT_REPORT_CALL_GRAPH_H
#define PL_OUTPUT_REPORT_CALL_GRAPH_H

#include "util/base/outfile.h"
#include "util/output/report/rows.h"

struct pl_call_graph;

/* It appends to @text, and writes that to @out whenever it has grown large. NULL without memory. */
struct pl_call_graph *pl_call_graph_new(const struct pl_report_rows *rows, struct pl_buffer *text,
					struct pl_outfile *out);
void pl_call_graph_free(struct pl_call_graph *graph);
int pl_call_graph_put(struct pl_call_graph *graph, const struct pl_row *row, struct pl_diag *diag);

#define PL_REPORT_FLUSH_SIZE (256 * 1024)

#endif
