/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The call graph of one row, branch by branch in the order in which it is shown. Only branches
 * that are heavy enough are ever followed. Each thread needs a graph of its own.
 */
#ifndef PL_HIST_CALL_GRAPH_H
#define PL_HIST_CALL_GRAPH_H

#include "util/hist/hists.h"

enum pl_graph_style {
	PL_GRAPH_TREE,
	PL_GRAPH_FLAT,		/* whole chains, each with the weight of the longer ones too */
	PL_GRAPH_FOLDED,	/* whole chains, each with its own weight */
	PL_GRAPH_NONE,
	PL_GRAPH_FRACTAL,	/* a tree in which each branch is a share of its fork */
};

struct pl_node_sums;

/* Frames that follow each other without a fork. In a list of whole chains, it is one chain. */
struct pl_branch {
	/* pl_tree_frame() gives the frames, from this stack and these depths. */
	const struct pl_stack *stack;
	u32 from, to;
	/* In a tree of branch histories, one for each frame, until the next branch; or NULL. */
	const struct pl_node_sums *sums;
	struct pl_weight weight;
	u64 fork_period;	/* what 100% is in a fractal graph */
	u32 level;		/* the number of branches that it hangs below */
	bool is_last;		/* of those at its fork */
	bool is_trunk;		/* all of the row's samples go through it */
	bool is_rest;		/* in a fractal graph: all that is left out at a fork; no frames */
};

struct pl_call_graph;

/* @limit is the most branches at a fork, or the most chains; 0 is none. NULL without memory. */
struct pl_call_graph *pl_call_graph_new(const struct pl_hists *hists, enum pl_graph_style style,
					u32 limit);
void pl_call_graph_free(struct pl_call_graph *graph);

/* Turns to @row. Returns 0 or -ENOMEM. */
int pl_call_graph_start(struct pl_call_graph *graph, const struct pl_row *row);
/* Returns 1 with the next branch, 0 after the last, or -ENOMEM. */
int pl_call_graph_next(struct pl_call_graph *graph, struct pl_branch *branch);

#endif
