/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A row's call tree in a selection, a node at a time and in either direction. A node is some runs
 * of the view's stack tree, so only the part that somebody looks at is ever summed. Nodes hold
 * until the selection is added up again.
 */
#ifndef PL_HIST_CALL_NODES_H
#define PL_HIST_CALL_NODES_H

#include "util/hist/neighbours.h"
#include "util/hist/selection.h"

struct pl_call_node {
	const struct pl_frame *frame;
	struct pl_weight weight;
	/* Only those with selected stacks. A run's depth is that of the node's own frame. */
	PL_VEC(struct pl_run) runs;
};

struct pl_call_nodes {
	struct pl_call_node *at;
	size_t nr, capacity;
};

/*
 * With children, the tree starts at the outermost call of the row's function, so that each sample
 * counts once. Without them it has the row's own samples: from the sampled frame to its callers, or
 * from the outermost caller down to it. Returns 0 or -ENOMEM; free the node's ->runs in any case.
 */
int pl_call_node_of_row(struct pl_call_node *node, const struct pl_selection *selection, u32 number,
			enum pl_direction direction);

bool pl_call_node_goes_on(const struct pl_call_node *node, const struct pl_selection *selection,
			  enum pl_direction direction);
/* Lists the nodes one step on, the heaviest first. Returns 0 or -ENOMEM, as the one above. */
int pl_call_node_split(struct pl_call_nodes *next, const struct pl_call_node *node,
		       const struct pl_selection *selection, enum pl_direction direction);

/* When the node's samples were taken. */
void pl_call_node_activity(struct pl_slot_sums *activity, const struct pl_call_node *node,
			   const struct pl_selection *selection);
/* Adds the node's samples to @weights, which has one for each of the views' threads. */
void pl_call_node_by_thread(struct pl_weight *weights, const struct pl_call_node *node,
			    const struct pl_selection *selection);

#endif
