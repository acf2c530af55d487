/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The keys of a table of operations. Those for code and cache lines are its own, since they read
 * differently than in a report. The others are those of a report.
 */
#ifndef PL_HIST_MEM_ROW_KEYS_H
#define PL_HIST_MEM_ROW_KEYS_H

#include "util/hist/sort-keys.h"

/* Two keys for a cache line: one by its address alone, and one that also names its variable. */
#define PL_KEY_BARE_LINE	"dcacheline"
#define PL_KEY_NAMED_LINE	"named_dcacheline"

/* Sets @order to the keys in @text, which commas part. */
int pl_mem_row_keys_parse(struct pl_sort_order *order, const char *text, struct pl_diag *diag);
/* Whether @order needs no names, so that a bare buffer will do. */
bool pl_mem_row_keys_are_bare(const struct pl_sort_order *order);
/*
 * Gives an empty @order its default. Unless the input @is_bare, it also adds the columns that tell
 * equal names apart: the shared object of code, and the process of a cache line.
 */
int pl_mem_row_keys_complete(struct pl_sort_order *order, bool is_bare, bool names_lines,
			     struct pl_diag *diag);
/* Whether @order has a key that only operations with a data address have a value for. */
bool pl_mem_row_keys_need_address(const struct pl_sort_order *order);

#endif
