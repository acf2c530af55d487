/* SPDX-License-Identifier: GPL-2.0-only */
/* Which frames share a node of a call graph. */
#ifndef PL_HIST_NODES_H
#define PL_HIST_NODES_H

#include "util/hist/hists.h"

/* Sets @hists->node_of_frame and, unless the nodes are whole functions, ->line_of_frame. */
int pl_hists_find_nodes(struct pl_hists *hists, const struct pl_used_frames *used,
			struct pl_diag *diag);

#endif
