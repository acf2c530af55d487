/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of report that choose its rows and columns. */
#ifndef PL_CLI_REPORT_OPTIONS_H
#define PL_CLI_REPORT_OPTIONS_H

#include "util/cli/options.h"
#include "util/output/report/options.h"

/* It fills a struct pl_report_options. */
extern const struct pl_option pl_report_option_table[];

/* Fails if some options do not go together, or not with --json or --lang. */
int pl_report_options_check(const struct pl_report_options *options, bool json, bool lang,
			    struct pl_diag *diag);

#endif
