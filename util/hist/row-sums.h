/* SPDX-License-Identifier: GPL-2.0-only */
/* The two walks over the stack tree that fill in the rows. Both return 0 or -ENOMEM. */
#ifndef PL_HIST_ROW_SUMS_H
#define PL_HIST_ROW_SUMS_H

#include "util/hist/hists.h"

/* Makes the rows, with their weights. */
int pl_hists_add_up(struct pl_hists *hists);
/* Gives the rows that are heavy enough for a call graph the runs that it starts from. */
int pl_hists_find_runs(struct pl_hists *hists);

#endif
