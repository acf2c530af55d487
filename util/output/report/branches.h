/* SPDX-License-Identifier: GPL-2.0-only */
/* What a report says of branches, besides its rows. */
#ifndef PL_OUTPUT_REPORT_BRANCHES_H
#define PL_OUTPUT_REPORT_BRANCHES_H

#include "util/hist/histories.h"

/* What --branch-history says after the name of a node, such as " (cycles:4)". */
void pl_put_node_sums(struct pl_buffer *text, const struct pl_node_sums *node);
/* The share of each kind, from the @counts of all kinds; nothing if the records have no types. */
void pl_put_branch_kinds(struct pl_buffer *text, const u64 *counts);

#endif
