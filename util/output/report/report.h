/* SPDX-License-Identifier: GPL-2.0-only */
/* A profile as the tables of perf report --stdio. */
#ifndef PL_OUTPUT_REPORT_REPORT_H
#define PL_OUTPUT_REPORT_REPORT_H

#include "util/base/outfile.h"
#include "util/hist/hierarchy.h"
#include "util/output/report/options.h"

/* The rows of the tables, of all events. */
struct pl_report_part {
	const char *name;	/* "rows", "callers" or "callees" */
	struct pl_neighbours neighbours;	/* all zeroes for plain rows */
	struct pl_hists hists;
};

struct pl_report {
	const struct pl_report_options *options;
	struct pl_fields fields;
	struct pl_patterns default_parents;
	struct pl_profile profile;
	/* It has either this or parts. */
	struct pl_hierarchy hierarchy;
	struct pl_report_part parts[PL_NR_DIRECTIONS];
	size_t nr_parts;
};

#define PL_LANG_TIP "--lang shows the program's own functions, and charges the runtime's work to them"

#define PL_SCOPED_REPORT(name) struct pl_report name __cleanup(pl_report_free) = {}

/* For the browser: fills in what tells a report's rows apart, and what they weigh. */
int pl_report_choose_keys(struct pl_profile_options *wanted, struct pl_session *session,
			  const struct pl_report_options *options, struct pl_diag *diag);
/* Asks util/hist for the rows that @options need. The report must not move afterwards. */
int pl_report_build(struct pl_report *report, struct pl_session *session,
		    const struct pl_report_options *options, struct pl_diag *diag);
int pl_report_print(const struct pl_report *report, struct pl_outfile *out, struct pl_diag *diag);
void pl_report_free(struct pl_report *report);

#endif
