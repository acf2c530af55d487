/* SPDX-License-Identifier: GPL-2.0-only */
/* Which rows are shown, and in what order. */
#ifndef PL_HIST_ROW_ORDER_H
#define PL_HIST_ROW_ORDER_H

#include "util/hist/hists.h"

/* Fills @hists->shown. Returns 0 or -ENOMEM. */
int pl_hists_sort_rows(struct pl_hists *hists);

#endif
