/* SPDX-License-Identifier: GPL-2.0-only */
/* The columns of numbers that a report can have. Each is one row of the table in columns.c. */
#ifndef PL_HIST_COLUMNS_H
#define PL_HIST_COLUMNS_H

#include "util/hist/hists.h"

struct pl_column {
	const char *name;	/* perf's, as in --fields */
	const char *title;
	bool is_share;		/* it is shown as a percentage of the event's period */
	u64 (*value)(const struct pl_row *row);
};

/* Returns NULL if there is no column of that name. */
const struct pl_column *pl_column_find(const char *name);

#endif
