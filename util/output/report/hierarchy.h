/* SPDX-License-Identifier: GPL-2.0-only */
/* The tables of report --hierarchy, in which each key's rows are indented below the key before. */
#ifndef PL_OUTPUT_REPORT_HIERARCHY_H
#define PL_OUTPUT_REPORT_HIERARCHY_H

#include "util/base/outfile.h"
#include "util/hist/hierarchy.h"
#include "util/output/report/table.h"

/* Prints the titles and the rows. @tables has one for each level, all turned to the same event. */
int pl_report_print_hierarchy(const struct pl_hierarchy *hierarchy,
			      const struct pl_report_table *tables, struct pl_outfile *out,
			      struct pl_diag *diag);

#endif
