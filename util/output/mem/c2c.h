/* SPDX-License-Identifier: GPL-2.0-only */
/* The text of c2c report, in perf's layout. */
#ifndef PL_OUTPUT_MEM_C2C_H
#define PL_OUTPUT_MEM_C2C_H

#include "util/base/outfile.h"
#include "util/hist/mem-c2c.h"
#include "util/output/report/options.h"

struct pl_c2c_view {
	struct pl_c2c_plan plan;
	struct pl_report_options report;	/* only for its ->graph */
	const char *coalesce;	/* the grouping, as the user wrote it */
	int node_detail;	/* 0 lists a row's nodes, 1 adds their shares, 2 their CPUs */
	bool full_symbols, no_source;
};

int pl_c2c_print(const struct pl_c2c *c2c, const struct pl_c2c_view *view,
		 struct pl_session *session, struct pl_outfile *out, struct pl_diag *diag);

#endif
