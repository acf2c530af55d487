/* SPDX-License-Identifier: GPL-2.0-only */
/* An SPE trace with each record counted once: summed up in a table, or listed as CSV. */
#ifndef PL_OUTPUT_SPE_SPE_H
#define PL_OUTPUT_SPE_SPE_H

#include "util/base/outfile.h"
#include "util/profile/trace-source.h"

enum pl_spe_sort {
	PL_SPE_SORT_DEFAULT,	/* by symbol; in a bare buffer, by instruction */
	PL_SPE_SORT_SYMBOL,
	PL_SPE_SORT_SRCLINE,
	PL_SPE_SORT_DSO,
	PL_SPE_SORT_INSTRUCTION,
	PL_SPE_SORT_DCACHELINE,
};

struct pl_spe_view {
	struct pl_trace *trace;
	struct pl_session *session;	/* NULL for a bare buffer, in which nothing has a name */
	enum pl_spe_sort sort;
	double min_percent;
	bool full_source_path;
};

int pl_spe_print_table(const struct pl_spe_view *view, struct pl_outfile *out,
		       struct pl_diag *diag);
int pl_spe_print_csv(const struct pl_spe_view *view, struct pl_outfile *out, struct pl_diag *diag);

#endif
