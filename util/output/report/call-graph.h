/* SPDX-License-Identifier: GPL-2.0-only */
/* The text of the call graph under a row. Each thread needs a printer of its own. */
#ifndef PL_OUTPUT_REPORT_CALL_GRAPH_H
#define PL_OUTPUT_REPORT_CALL_GRAPH_H

#include "util/base/outfile.h"
#include "util/output/report/options.h"

struct pl_graph_printer;

/* Returns NULL without memory. */
struct pl_graph_printer *pl_graph_printer_new(const struct pl_hists *hists,
					      const struct pl_report_options *options);
void pl_graph_printer_free(struct pl_graph_printer *printer);

/* Turns to @row. Returns 0 or -ENOMEM. */
int pl_graph_printer_start(struct pl_graph_printer *printer, const struct pl_row *row);
/* Appends one more branch and returns 1; or ends the graph and returns 0; or returns -ENOMEM. */
int pl_graph_printer_put(struct pl_graph_printer *printer, struct pl_buffer *text);

/* Appends all of @row's graph to @text, and writes that to @out whenever it is full. */
int pl_graph_printer_print(struct pl_graph_printer *printer, const struct pl_row *row,
			   struct pl_buffer *text, struct pl_outfile *out, struct pl_diag *diag);

#endif
