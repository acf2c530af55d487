/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * With --group, several events share a table. Their rows with equal keys are *peers*, and share a
 * line of it. The peer of the earliest event stands for the line.
 */
#ifndef PL_HIST_PEERS_H
#define PL_HIST_PEERS_H

#include "util/hist/hists.h"

/* Sets @hists->next_peer. Returns 0 or -ENOMEM. */
int pl_hists_find_peers(struct pl_hists *hists);

/* The row of @event on @row's line; or NULL. */
const struct pl_row *pl_row_peer(const struct pl_hists *hists, const struct pl_row *row, u32 event);
/* The row that stands for @row's line. */
const struct pl_row *pl_row_first_peer(const struct pl_hists *hists, const struct pl_row *row);

#endif
