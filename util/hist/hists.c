// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/nodes.h"
#include "util/hist/peers.h"
#include "util/hist/row-order.h"
#include "util/hist/row-sums.h"

static void place_values(struct pl_hists *hists)
{
	const struct pl_sort_order *sort = &hists->profile->options.sort;
	u8 nr_of_sample = 0, nr_of_frame = 0;

	for (size_t i = 0; i < sort->nr; i++)
		hists->value_of_key[i] = sort->keys[i]->of_sample ? nr_of_sample++ : nr_of_frame++;
	hists->comm_key = pl_sort_order_find(sort, "comm");
}

static int build_tree(struct pl_hists *hists)
{
	const struct pl_tree_plan plan = {
		.stacks = &hists->profile->stacks,
		.roots = hists->contexts.of_stack,
		.callers_first = hists->plan.callers_first,
		/* Without children, a stack counts for one row only, so sharing saves nothing. */
		.unshared = !hists->plan.children,
	};

	return pl_stack_tree_build(&hists->tree, &plan);
}

int pl_hists_build(struct pl_hists *hists, const struct pl_profile *profile,
		  const struct pl_hists_plan *plan, struct pl_diag *diag)
{
	PL_SCOPED_USED_FRAMES(used);
	int err;

	*hists = (struct pl_hists){
		.profile = profile,
		.plan = *plan,
		.all = PL_TABLE(struct pl_row, key),
	};
	place_values(hists);
	err = pl_used_frames_list(&used, profile, PL_NO_EVENT);
	err = err ?: pl_classes_find(&hists->classes, profile, &used, plan->children, diag);
	err = err ?: pl_contexts_find(&hists->contexts, profile);
	err = err ?: build_tree(hists);
	err = err ?: pl_hists_add_up(hists);
	if (!err && plan->graphs)
		err = pl_hists_find_runs(hists);
	if (!err && hists->runs)
		err = pl_hists_find_nodes(hists, &used, diag);
	if (!err && profile->options.details)
		err = pl_hists_add_up_details(hists);
	if (!err && profile->options.events.shows_groups)
		err = pl_hists_find_peers(hists);
	return err ?: pl_hists_sort_rows(hists);
}

void pl_hists_free(struct pl_hists *hists)
{
	pl_contexts_free(&hists->contexts);
	pl_classes_free(&hists->classes);
	pl_stack_tree_free(&hists->tree);
	pl_table_free(&hists->all);
	pl_vec_free(&hists->shown);
	free(hists->node_of_frame);
	free(hists->line_of_frame);
	free(hists->details);
	free(hists->next_peer);
	free(hists->runs);
	*hists = (struct pl_hists){};
}
