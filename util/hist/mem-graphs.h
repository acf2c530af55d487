/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The call graphs of the accesses to some cache lines. They are the rows of a profile in which each
 * line takes the place of an event, since a branch's share is one of its line.
 */
#ifndef PL_HIST_MEM_GRAPHS_H
#define PL_HIST_MEM_GRAPHS_H

#include "util/hist/hists.h"
#include "util/hist/mem-lines.h"

struct pl_access_graphs {
	struct pl_profile profile;
	struct pl_hists hists;
	const struct pl_row **rows;	/* by the place of the access in its lines */
};

/* Takes one more pass. @graphs must not move afterwards; free it even if this fails. */
int pl_access_graphs_build(struct pl_access_graphs *graphs, const struct pl_lines *lines,
			   struct pl_mem_input *input, const struct pl_hists_plan *plan,
			   struct pl_diag *diag);
void pl_access_graphs_free(struct pl_access_graphs *graphs);

#endif
