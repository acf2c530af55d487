/* SPDX-License-Identifier: GPL-2.0-only */
/* A profile as the tables of perf report --stdio. */
#ifndef PL_OUTPUT_REPORT_REPORT_H
#define PL_OUTPUT_REPORT_REPORT_H

#include "util/base/outfile.h"
#include "util/hist/profile.h"
#include "util/output/report/options.h"

/* Builds the profile that a report with @options needs, and settles the default keys. */
int pl_report_profile(struct pl_profile *profile, struct pl_session *session,
		      struct pl_report_options *options, struct pl_diag *diag);
int pl_report_print(const struct pl_profile *profile, const struct pl_report_options *options,
		    struct pl_outfile *out, struct pl_diag *diag);

#endif
