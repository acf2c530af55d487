/* SPDX-License-Identifier: GPL-2.0-only */
/* Looking things up in the rows that hists.c builds. */
#ifndef PL_HIST_ROWS_H
#define PL_HIST_ROWS_H

#include "util/hist/sort-keys.h"

struct pl_hists;
struct pl_row;

/* The value in @row of the key at @index in the sort order. */
struct pl_cell pl_row_cell(const struct pl_hists *hists, const struct pl_row *row, size_t index);
/* The row of the own address of the profile's stack @number; or NULL if a filter hides it. */
const struct pl_row *pl_row_of_stack(const struct pl_hists *hists, size_t number);

#endif
