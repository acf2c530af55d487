/* SPDX-License-Identifier: GPL-2.0-only */
/* The columns of numbers that a report can have. Each is one row of the table in columns.c. */
#ifndef PL_HIST_COLUMNS_H
#define PL_HIST_COLUMNS_H

#include "util/hist/hists.h"

struct pl_column {
	const char *name;	/* perf's, as in --fields */
	const char *title;
	bool is_share;		/* it is shown as a percentage of the event's period */
	bool is_average;	/* it is shown for one of the row's samples */
	bool needs_children;	/* it shows nothing unless samples count for their callers */
	u64 (*value)(const struct pl_row *row);
	enum pl_detail detail;	/* what it shows if it has no ->value() */
};

/* Returns NULL if there is no column of that name. */
const struct pl_column *pl_column_find(const char *name);
/* The first whose name starts with the @size bytes at @text, in either case; or NULL. */
const struct pl_column *pl_column_find_start(const char *text, size_t size);

/* The sum over @row's samples that the column shows, or shows the share or average of. */
u64 pl_column_sum(const struct pl_column *column, const struct pl_hists *hists,
		  const struct pl_row *row);
/* That sum, or the average if it shows one. @row may be NULL, which gives 0. */
double pl_column_value(const struct pl_column *column, const struct pl_hists *hists,
		       const struct pl_row *row);

#endif
