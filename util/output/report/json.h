/* SPDX-License-Identifier: GPL-2.0-only */
/* A report's rows as JSON. Documentation/json.md has the shape. */
#ifndef PL_OUTPUT_REPORT_JSON_H
#define PL_OUTPUT_REPORT_JSON_H

#include "util/base/warnings.h"
#include "util/output/report/report.h"

int pl_report_print_json(const struct pl_report *report, const struct pl_warning_list *warnings,
			 struct pl_outfile *out, struct pl_diag *diag);

#endif
