/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints a table's rows with their call graphs. All cores format them, and take turns to write. */
#ifndef PL_OUTPUT_REPORT_PRINT_ROWS_H
#define PL_OUTPUT_REPORT_PRINT_ROWS_H

#include "util/base/outfile.h"
#include "util/output/report/table.h"

int pl_report_print_rows(const struct pl_report_table *table, struct pl_outfile *out,
			 struct pl_diag *diag);

#endif
