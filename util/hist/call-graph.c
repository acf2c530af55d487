// SPDX-License-Identifier: GPL-2.0-only
/*
 * A row's graph starts at many places in the stack tree. So a node of the graph is a *bundle* of
 * runs of stacks. To go on from a bundle, its runs are cut wherever their stacks part, and the
 * pieces are bundled anew by their next frame.
 */
#include "util/hist/call-graph.h"
#include "util/hist/histories.h"

#define CHAINS_END	0
#define LOOK_AHEAD	8

struct bundle {
	size_t first_run, nr_runs;
	u32 node;	/* of its runs' next frame, plus one; or CHAINS_END */
	u32 earliest;	/* the least number of a stack in it; found only where it breaks a tie */
	u32 length;	/* how many frames lie between the start of the graph and its runs' depth */
	u32 level;
	bool is_last, is_rest;
	struct pl_weight weight;
	u64 fork_period;
	struct pl_weight parent_weight;
};

struct piece {
	struct pl_run run;
	u32 part;
};

/* A whole chain, for the styles that list them. */
struct chain {
	struct pl_branch branch;
	u64 own_period;
	size_t number;
};

struct pl_call_graph {
	const struct pl_hists *hists;
	enum pl_graph_style style;
	u32 limit;
	u64 threshold;
	bool has_trunk;

	/* The bundles that are yet to be shown, and their runs. In both, the next is last. */
	PL_VEC(struct bundle) pending;
	PL_VEC(struct pl_run) runs;
	PL_VEC(struct chain) chains;	/* likewise */
	size_t nr_listed;
	PL_VEC(struct pl_node_sums) sums;	/* of the last branch */

	/* What the bundle at hand falls into. */
	PL_VEC(struct piece) pieces;
	PL_VEC(struct bundle) parts;
	u32 *part_of_node;		/* its number in ->parts, plus one; or 0 */
	PL_VEC(u32) heavy;		/* numbers in ->parts */
};

static bool is_tree(const struct pl_call_graph *graph)
{
	return graph->style == PL_GRAPH_TREE || graph->style == PL_GRAPH_FRACTAL;
}

static int add_piece(struct pl_call_graph *graph, struct pl_run run)
{
	const struct pl_stack_tree *tree = &graph->hists->tree;
	const struct pl_stack *stack = tree->stacks[run.first];
	u32 node = CHAINS_END;
	struct bundle *part;

	if (run.depth < stack->depth)
		node = graph->hists->node_of_frame[pl_tree_frame(tree, stack, run.depth)] + 1;
	if (!graph->part_of_node[node]) {
		struct bundle empty = { .node = node };

		if (pl_vec_push(&graph->parts, empty))
			return -ENOMEM;
		graph->part_of_node[node] = graph->parts.nr;
	}
	part = &graph->parts.at[graph->part_of_node[node] - 1];
	part->nr_runs++;
	pl_weight_add(&part->weight, pl_tree_weight(tree, run.first, run.end));
	return pl_vec_push(&graph->pieces,
			   (struct piece){ .run = run, .part = part - graph->parts.at });
}

/* Cuts the last runs, from @first on, into ->pieces, and gathers those in ->parts. */
static int cut_runs(struct pl_call_graph *graph, size_t first)
{
	const struct pl_stack_tree *tree = &graph->hists->tree;
	int err = 0;

	graph->parts.nr = 0;
	graph->pieces.nr = 0;
	for (size_t i = first; !err && i < graph->runs.nr; i++) {
		struct pl_run piece = graph->runs.at[i];
		u32 end = piece.end;

		if (i + 2 * LOOK_AHEAD < graph->runs.nr) {
			__builtin_prefetch(&tree->stacks[graph->runs.at[i + 2 * LOOK_AHEAD].first]);
			__builtin_prefetch(&tree->sums[graph->runs.at[i + LOOK_AHEAD].first]);
			pl_stack_prefetch(tree->stacks[graph->runs.at[i + LOOK_AHEAD].first]);
		}
		for (; !err && piece.first < end; piece.first = piece.end) {
			piece.end = piece.first + 1;
			if (piece.end < end)
				piece.end = min(pl_tree_run_end(tree, piece.first, piece.depth + 1),
						end);
			err = add_piece(graph, piece);
		}
	}
	pl_vec_for_each(part, &graph->parts)
		graph->part_of_node[part->node] = 0;
	return err;
}

static void find_earliest(struct pl_call_graph *graph)
{
	const u32 *numbers = graph->hists->tree.numbers;

	pl_vec_for_each(part, &graph->parts)
		part->earliest = UINT32_MAX;
	pl_vec_for_each(piece, &graph->pieces) {
		struct bundle *part = &graph->parts.at[piece->part];

		for (u32 position = piece->run.first; position < piece->run.end; position++)
			part->earliest = min(part->earliest, numbers[position]);
	}
}

static int latest_first(const void *left, const void *right, void *parts)
{
	const struct bundle *a = (struct bundle *)parts + *(const u32 *)left;
	const struct bundle *b = (struct bundle *)parts + *(const u32 *)right;

	return cmp_int(b->earliest, a->earliest);
}

static int lightest_first(const void *left, const void *right, void *parts)
{
	const struct bundle *a = (struct bundle *)parts + *(const u32 *)left;
	const struct bundle *b = (struct bundle *)parts + *(const u32 *)right;

	return cmp_int(a->weight.period, b->weight.period) ?: latest_first(left, right, parts);
}

static bool has_tie(const struct pl_call_graph *graph)
{
	const struct bundle *parts = graph->parts.at;
	const u32 *heavy = graph->heavy.at;

	for (size_t i = 1; i < graph->heavy.nr; i++) {
		if (parts[heavy[i]].weight.period == parts[heavy[i - 1]].weight.period)
			return true;
	}
	return false;
}

/* A tree shows the heaviest part first. A list takes them as the recording has them. */
static void sort_heavy_parts(struct pl_call_graph *graph)
{
	if (graph->heavy.nr < 2)
		return;
	if (is_tree(graph)) {
		qsort_r(graph->heavy.at, graph->heavy.nr, sizeof(u32), lightest_first,
			graph->parts.at);
		if (!has_tie(graph))
			return;
	}
	find_earliest(graph);
	qsort_r(graph->heavy.at, graph->heavy.nr, sizeof(u32),
		is_tree(graph) ? lightest_first : latest_first, graph->parts.at);
}

/* Of the parts whose chains go on. */
static struct pl_weight weight_of_fork(const struct pl_call_graph *graph)
{
	struct pl_weight sum = {};

	pl_vec_for_each(part, &graph->parts) {
		if (part->node != CHAINS_END)
			pl_weight_add(&sum, part->weight);
	}
	return sum;
}

static int choose_parts(struct pl_call_graph *graph, const struct bundle *parent)
{
	double share = graph->hists->plan.min_fork_percent / 100;
	double least = share > 0 ? (double)weight_of_fork(graph).period * share : 0;
	bool lists_chains = !is_tree(graph) && parent->length;

	graph->heavy.nr = 0;
	for (u32 i = 0; i < graph->parts.nr; i++) {
		const struct bundle *part = &graph->parts.at[i];

		if (part->weight.period < graph->threshold || (double)part->weight.period < least)
			continue;
		if ((part->node != CHAINS_END || lists_chains) && pl_vec_push(&graph->heavy, i))
			return -ENOMEM;
	}
	sort_heavy_parts(graph);
	return 0;
}

/*
 * Says what 100% is at a fork of a fractal graph, and queues what the heavy parts from @first on
 * leave of that. As in perf, the first fork is measured against the whole row.
 */
static int queue_rest(struct pl_call_graph *graph, const struct bundle *parent, size_t first,
		      struct bundle *rest)
{
	rest->weight = weight_of_fork(graph);
	if (rest->level <= graph->has_trunk)
		rest->weight.period = parent->weight.period;
	rest->fork_period = rest->weight.period;
	for (size_t i = first; i < graph->heavy.nr; i++) {
		rest->weight.period -= graph->parts.at[graph->heavy.at[i]].weight.period;
		rest->weight.count -= graph->parts.at[graph->heavy.at[i]].weight.count;
	}
	rest->is_rest = rest->weight.period && graph->heavy.nr;
	return rest->is_rest ? pl_vec_push(&graph->pending, *rest) : 0;
}

/* Puts the parts that are to be shown in the place of @parent. */
static int queue_parts(struct pl_call_graph *graph, const struct bundle *parent, u32 level)
{
	size_t first = 0, nr_runs = parent->first_run;
	struct bundle rest = { .level = level };

	if (choose_parts(graph, parent))
		return -ENOMEM;
	if (is_tree(graph) && graph->limit && graph->heavy.nr > graph->limit)
		first = graph->heavy.nr - graph->limit;
	if (graph->style == PL_GRAPH_FRACTAL && queue_rest(graph, parent, first, &rest))
		return -ENOMEM;
	pl_vec_for_each(part, &graph->parts)
		part->first_run = SIZE_MAX;
	for (size_t i = first; i < graph->heavy.nr; i++) {
		struct bundle *part = &graph->parts.at[graph->heavy.at[i]];

		part->first_run = nr_runs;
		part->length = parent->length;
		part->level = level;
		part->is_last = !i && !rest.is_rest;
		part->fork_period = rest.fork_period;
		part->parent_weight = parent->weight;
		nr_runs += part->nr_runs;
		if (pl_vec_push(&graph->pending, *part))
			return -ENOMEM;
	}
	if (pl_vec_reserve(&graph->runs, nr_runs))
		return -ENOMEM;
	graph->runs.nr = nr_runs;
	pl_vec_for_each(piece, &graph->pieces) {
		struct bundle *part = &graph->parts.at[piece->part];

		if (part->first_run != SIZE_MAX)
			graph->runs.at[part->first_run++] = piece->run;
	}
	return 0;
}

/* Adds up what the branch records say of the next node of the runs from @first on. */
static int sum_node(struct pl_call_graph *graph, size_t first, struct pl_branch *branch)
{
	const struct pl_histories *histories = graph->hists->profile->histories;
	const struct pl_stack_tree *tree = &graph->hists->tree;
	struct pl_node_sums node = {};

	if (!histories || !is_tree(graph))
		return 0;
	for (size_t i = first; i < graph->runs.nr; i++) {
		struct pl_run run = graph->runs.at[i];

		for (u32 position = run.first; position < run.end; position++)
			pl_node_sums_add(&node, histories, tree->numbers[position], run.depth,
					 pl_tree_weight(tree, position, position + 1).count);
	}
	graph->sums.nr = branch->to - branch->from;
	if (pl_vec_push(&graph->sums, node))
		return -ENOMEM;
	branch->sums = graph->sums.at;
	return 0;
}

/* Goes on from @bundle, whose runs are the last, for as long as all of its chains agree. */
static int follow(struct pl_call_graph *graph, struct bundle *bundle, struct pl_branch *branch)
{
	struct pl_run sample = graph->runs.at[bundle->first_run];

	*branch = (struct pl_branch){
		.stack = graph->hists->tree.stacks[sample.first],
		.from = sample.depth,
		.to = sample.depth,
		.weight = bundle->weight,
		.fork_period = bundle->fork_period,
		.level = bundle->level,
		.is_last = bundle->is_last,
	};
	for (;;) {
		if (sum_node(graph, bundle->first_run, branch))
			return -ENOMEM;
		for (size_t i = bundle->first_run; i < graph->runs.nr; i++)
			graph->runs.at[i].depth++;
		branch->to++;
		bundle->length++;
		if (cut_runs(graph, bundle->first_run))
			return -ENOMEM;
		if (graph->parts.nr > 1 || graph->parts.at[0].node == CHAINS_END)
			return queue_parts(graph, bundle, bundle->level + 1);
		/* Different frames may share a node, so the runs may have fallen into more. */
		graph->runs.nr = bundle->first_run;
		pl_vec_for_each(piece, &graph->pieces) {
			if (pl_vec_push(&graph->runs, piece->run))
				return -ENOMEM;
		}
	}
}

static int add_chain(struct pl_call_graph *graph, const struct bundle *bundle)
{
	struct pl_run sample = graph->runs.at[bundle->first_run];
	struct chain chain = {
		.branch.stack = graph->hists->tree.stacks[sample.first],
		.branch.from = sample.depth - bundle->length,
		.branch.to = sample.depth,
		.branch.weight = graph->style == PL_GRAPH_FLAT ? bundle->parent_weight :
								 bundle->weight,
		.own_period = bundle->weight.period,
		.number = graph->chains.nr,
	};

	graph->runs.nr = bundle->first_run;
	return pl_vec_push(&graph->chains, chain);
}

static int lightest_chain_first(const void *left, const void *right)
{
	const struct chain *a = left, *b = right;

	return cmp_int(a->own_period, b->own_period) ?: cmp_int(b->number, a->number);
}

static int list_chains(struct pl_call_graph *graph)
{
	int err = 0;

	while (!err && graph->pending.nr) {
		struct bundle bundle = graph->pending.at[--graph->pending.nr];
		struct pl_branch branch;

		if (bundle.node == CHAINS_END)
			err = add_chain(graph, &bundle);
		else
			err = follow(graph, &bundle, &branch);
	}
	pl_vec_sort(&graph->chains, lightest_chain_first);
	return err;
}

int pl_call_graph_start(struct pl_call_graph *graph, const struct pl_row *row)
{
	const struct bundle all = { .weight = row->total };
	int err;

	graph->threshold = pl_row_threshold(graph->hists, row);
	graph->pending.nr = 0;
	graph->chains.nr = 0;
	graph->nr_listed = 0;
	graph->has_trunk = false;
	if (!row->nr_runs)
		return 0;
	if (pl_vec_reserve(&graph->runs, row->nr_runs))
		return -ENOMEM;
	memcpy(graph->runs.at, row->runs, row->nr_runs * sizeof(*row->runs));
	graph->runs.nr = row->nr_runs;
	err = cut_runs(graph, 0);
	err = err ?: queue_parts(graph, &all, 0);
	if (err)
		return err;
	graph->has_trunk = graph->pending.nr == 1 &&
			   graph->pending.at[0].weight.period == row->total.period;
	return is_tree(graph) ? 0 : list_chains(graph);
}

int pl_call_graph_next(struct pl_call_graph *graph, struct pl_branch *branch)
{
	struct bundle bundle;

	if (graph->chains.nr && (!graph->limit || graph->nr_listed++ < graph->limit)) {
		*branch = graph->chains.at[--graph->chains.nr].branch;
		return 1;
	}
	if (!graph->pending.nr)
		return 0;
	bundle = graph->pending.at[--graph->pending.nr];
	if (bundle.is_rest) {
		*branch = (struct pl_branch){
			.weight = bundle.weight,
			.fork_period = bundle.fork_period,
			.level = bundle.level,
			.is_rest = true,
		};
		return 1;
	}
	if (follow(graph, &bundle, branch))
		return -ENOMEM;
	branch->is_trunk = graph->has_trunk && !branch->level;
	return 1;
}

struct pl_call_graph *pl_call_graph_new(const struct pl_hists *hists, enum pl_graph_style style,
					u32 limit)
{
	struct pl_call_graph *graph = malloc(sizeof(*graph));

	if (!graph)
		return NULL;
	*graph = (struct pl_call_graph){ .hists = hists, .style = style, .limit = limit };
	graph->part_of_node = calloc(hists->nr_nodes + 1, sizeof(*graph->part_of_node));
	if (graph->part_of_node)
		return graph;
	free(graph);
	return NULL;
}

void pl_call_graph_free(struct pl_call_graph *graph)
{
	if (!graph)
		return;
	pl_vec_free(&graph->pending);
	pl_vec_free(&graph->runs);
	pl_vec_free(&graph->chains);
	pl_vec_free(&graph->sums);
	pl_vec_free(&graph->pieces);
	pl_vec_free(&graph->parts);
	pl_vec_free(&graph->heavy);
	free(graph->part_of_node);
	free(graph);
}
