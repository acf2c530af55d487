// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/call-nodes.h"

#define LOOK_AHEAD 8
/* One step to the callees from here is the outermost frame. */
#define ABOVE_ALL UINT32_MAX

/* If the chain lacks the sample's own function, that lies one step beyond its innermost frame. */
static u32 outermost_call(const struct pl_hists *hists, const struct pl_stack *stack, u32 class)
{
	u32 depth = 0;

	while (depth < stack->depth &&
	       hists->classes.of_frame[pl_tree_frame(&hists->tree, stack, depth)] != class)
		depth++;
	return depth;
}

/* The chain may start with functions that were inlined into the sample's own. */
static u32 sampled_call(const struct pl_hists *hists, const struct pl_stack *stack, u32 class)
{
	for (u32 i = 0; i < stack->depth; i++) {
		if (hists->classes.of_frame[stack->chain[i]] == class)
			return stack->depth - 1 - i;
		if (!pl_profile_frame(hists->profile, stack->chain[i])->outer)
			break;
	}
	return stack->depth;
}

static u32 depth_of_own_sample(const struct pl_selection *selection, u32 position, u32 class,
			       enum pl_direction direction)
{
	const struct pl_hists *hists = &selection->view->hists;

	if (selection->children)
		return outermost_call(hists, hists->tree.stacks[position], class);
	if (direction == PL_CALLERS)
		return sampled_call(hists, hists->tree.stacks[position], class);
	return ABOVE_ALL;
}

/* It must be inlined, because gcc drops a call to a function that only prefetches. */
static __always_inline void fetch_ahead(const struct pl_selection *selection,
					const struct pl_run *run, const struct pl_run *end)
{
	const struct pl_stack_tree *tree = &selection->view->hists.tree;

	if (end - run <= 2 * LOOK_AHEAD)
		return;
	__builtin_prefetch(&tree->stacks[run[2 * LOOK_AHEAD].first]);
	__builtin_prefetch(&selection->sums[run[LOOK_AHEAD].first]);
	pl_stack_prefetch(tree->stacks[run[LOOK_AHEAD].first]);
}

int pl_call_node_of_row(struct pl_call_node *node, const struct pl_selection *selection, u32 number,
			enum pl_direction direction)
{
	const struct pl_view *view = selection->view;
	const struct pl_row *row = pl_view_row(view, number);

	*node = (struct pl_call_node){
		.frame = pl_view_row_frame(view, number),
		.weight = pl_selected_row_weight(selection, number),
	};
	for (u32 i = 0; i < row->nr_runs; i++) {
		struct pl_run run = row->runs[i];
		/* Each of a row's own stacks is a run by itself, at depth 0. */
		bool is_own = !run.depth && view->facts[run.first].own_row == number;

		fetch_ahead(selection, &row->runs[i], row->runs + row->nr_runs);
		if (!is_own && !selection->children)
			continue;
		if (!pl_selected_weight(selection, run.first, run.end).count)
			continue;
		if (is_own)
			run.depth = depth_of_own_sample(selection, run.first, row->key.class,
							direction);
		if (pl_vec_push(&node->runs, run))
			return -ENOMEM;
	}
	return 0;
}

/* Past either end of the chain, the result is no less than the stack's depth. */
static u32 step(u32 depth, enum pl_direction direction)
{
	return direction == PL_CALLEES ? depth + 1 : depth - 1;
}

/*
 * Takes the first piece off @rest: the stacks that agree one step on, with that step's depth. The
 * stacks of a run share their callers, so only their callees can part them.
 */
static struct pl_run cut_piece(const struct pl_stack_tree *tree, struct pl_run *rest,
			       enum pl_direction direction)
{
	struct pl_run piece = *rest;

	piece.depth = step(rest->depth, direction);
	if (direction == PL_CALLEES && piece.end > piece.first + 1)
		piece.end = min(pl_tree_run_end(tree, piece.first, piece.depth + 1), rest->end);
	rest->first = piece.end;
	return piece;
}

static bool counts(const struct pl_selection *selection, struct pl_run piece)
{
	return pl_selected_weight(selection, piece.first, piece.end).count &&
	       piece.depth < selection->view->hists.tree.stacks[piece.first]->depth;
}

bool pl_call_node_goes_on(const struct pl_call_node *node, const struct pl_selection *selection,
			  enum pl_direction direction)
{
	pl_vec_for_each(run, &node->runs) {
		fetch_ahead(selection, run, node->runs.at + node->runs.nr);
		for (struct pl_run rest = *run; rest.first < rest.end;) {
			if (counts(selection,
				   cut_piece(&selection->view->hists.tree, &rest, direction)))
				return true;
		}
	}
	return false;
}

struct known_node {
	u32 label;
};

static int add_piece(struct pl_call_nodes *next, struct pl_table *known,
		     const struct pl_selection *selection, struct pl_run piece)
{
	const struct pl_hists *hists = &selection->view->hists;
	u32 id = pl_tree_frame(&hists->tree, hists->tree.stacks[piece.first], piece.depth);
	const struct known_node *entry = pl_table_add(known, &hists->node_of_frame[id]);
	struct pl_call_node fresh = { .frame = pl_profile_frame(hists->profile, id) }, *node;

	if (!entry)
		return -ENOMEM;
	if (known->nr > next->nr && pl_vec_push(next, fresh))
		return -ENOMEM;
	node = &next->at[pl_table_number(known, entry)];
	pl_weight_add(&node->weight, pl_selected_weight(selection, piece.first, piece.end));
	return pl_vec_push(&node->runs, piece);
}

static int heaviest_first(const void *left, const void *right)
{
	const struct pl_call_node *a = left, *b = right;
	const struct pl_frame *x = a->frame, *y = b->frame;
	int order = cmp_int(b->weight.period, a->weight.period);

	order = order ?: cmp_int(!x->symbol, !y->symbol);
	if (!order && x->symbol)
		order = strcmp(x->symbol->name, y->symbol->name);
	order = order ?: strcmp(x->object->name, y->object->name);
	return order ?: cmp_int(x->place - x->offset, y->place - y->offset);
}

int pl_call_node_split(struct pl_call_nodes *next, const struct pl_call_node *node,
		       const struct pl_selection *selection, enum pl_direction direction)
{
	struct pl_table known __cleanup(pl_table_free) = PL_TABLE(struct known_node, label);

	pl_vec_for_each(run, &node->runs) {
		fetch_ahead(selection, run, node->runs.at + node->runs.nr);
		for (struct pl_run rest = *run; rest.first < rest.end;) {
			struct pl_run piece = cut_piece(&selection->view->hists.tree, &rest,
							direction);

			if (counts(selection, piece) && add_piece(next, &known, selection, piece))
				return -ENOMEM;
		}
	}
	pl_vec_sort(next, heaviest_first);
	return 0;
}

void pl_call_node_activity(struct pl_slot_sums *activity, const struct pl_call_node *node,
			   const struct pl_selection *selection)
{
	*activity = (struct pl_slot_sums){};
	pl_vec_for_each(run, &node->runs) {
		for (u32 at = run->first; at < run->end; at++)
			activity->periods[selection->view->facts[at].slot] +=
				pl_selected_weight(selection, at, at + 1).period;
	}
}

void pl_call_node_by_thread(struct pl_weight *weights, const struct pl_call_node *node,
			    const struct pl_selection *selection)
{
	pl_vec_for_each(run, &node->runs) {
		for (u32 at = run->first; at < run->end; at++)
			pl_weight_add(&weights[selection->view->facts[at].thread],
				      pl_selected_weight(selection, at, at + 1));
	}
}
