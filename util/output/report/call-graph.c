// SPDX-License-Identifier: GPL-2.0-only
/*
 * No tree is built. The chains of a row are parted by their next frame, and
 * each bundle that is heavy enough is followed further.
 */
#include "util/base/text.h"
#include "util/output/percent.h"
#include "util/output/report/call-graph.h"

#define MARGIN	"            "
#define INDENT	"          "

struct chain {
	const u32 *sites;
	u32 length;
	u32 bundle;	/* that it goes to, while its parent is split */
	struct pl_weight weight;
};

/* Chains that agree up to ->to; they parted from the others at ->from. */
struct bundle {
	struct chain *chains;
	size_t nr;
	u32 from, to;
	u32 node;		/* at ->from, plus one; 0 if the chains end there */
	struct pl_weight weight;
	struct pl_weight shown;
	size_t indent;		/* how much of the prefix is its parent's */
	bool is_last;		/* of its siblings */
};

struct pl_call_graph {
	const struct pl_report_rows *rows;
	const struct pl_report_options *options;
	u64 whole, threshold;
	PL_VEC(struct chain) chains, spare;
	u32 *bundle_of;			/* for each node, its number in ->parts plus one */
	PL_VEC(struct bundle) parts;	/* of the bundle that is being split */
	PL_VEC(struct bundle) pending, ended;	/* the next to show is last */
	struct pl_buffer prefix, *text;
	struct pl_outfile *out;
	struct pl_diag *diag;
};

static u32 node_at(const struct pl_call_graph *graph, const struct chain *chain, u32 depth)
{
	if (depth >= chain->length)
		return 0;
	return pl_rows_site(graph->rows, chain->sites[depth])->key.node + 1;
}

static int lightest_first(const void *left, const void *right)
{
	const struct bundle *a = left, *b = right;

	return cmp_int(a->weight.period, b->weight.period) ?: cmp_int(b->chains, a->chains);
}

/* Moves ->to on for as long as all of the chains agree. */
static void follow(const struct pl_call_graph *graph, struct bundle *bundle)
{
	const struct chain *first = bundle->chains;

	bundle->to = first->length;
	for (const struct chain *chain = first + 1; chain < first + bundle->nr; chain++) {
		u32 depth = bundle->from + 1, end = min(bundle->to, chain->length);

		while (depth < end &&
		       (chain->sites[depth] == first->sites[depth] ||
			node_at(graph, chain, depth) == node_at(graph, first, depth)))
			depth++;
		bundle->to = depth;
	}
}

/* Fills ->parts, and puts @parent's chains in their order. */
static int part(struct pl_call_graph *graph, const struct bundle *parent)
{
	struct chain *end = parent->chains + parent->nr, *next = parent->chains;

	graph->parts.nr = 0;
	for (struct chain *chain = parent->chains; chain < end; chain++) {
		u32 node = node_at(graph, chain, parent->to);

		if (!graph->bundle_of[node]) {
			struct bundle empty = { .node = node };

			if (pl_vec_push(&graph->parts, empty))
				return -ENOMEM;
			graph->bundle_of[node] = graph->parts.nr;
		}
		chain->bundle = graph->bundle_of[node] - 1;
		graph->parts.at[chain->bundle].nr++;
		pl_weight_add(&graph->parts.at[chain->bundle].weight, chain->weight);
	}
	pl_vec_for_each(bundle, &graph->parts) {
		graph->bundle_of[bundle->node] = 0;
		bundle->chains = next;
		next += bundle->nr;
		bundle->nr = 0;
	}
	memcpy(graph->spare.at, parent->chains, parent->nr * sizeof(*end));
	for (size_t i = 0; i < parent->nr; i++) {
		struct bundle *bundle = &graph->parts.at[graph->spare.at[i].bundle];

		bundle->chains[bundle->nr++] = graph->spare.at[i];
	}
	return 0;
}

/* Queues the heavy bundles that go on from @parent, and notes the one that ends there. */
static int split(struct pl_call_graph *graph, const struct bundle *parent)
{
	size_t first = graph->pending.nr, nr, limit = graph->options->graph.limit;
	bool is_tree = graph->options->graph.style == PL_GRAPH_TREE;
	int err = part(graph, parent);

	pl_vec_for_each(bundle, &graph->parts) {
		if (err || bundle->weight.period < graph->threshold)
			continue;
		bundle->from = parent->to;
		bundle->to = parent->to;
		bundle->indent = graph->prefix.size;
		bundle->shown = bundle->weight;
		if (bundle->node) {
			follow(graph, bundle);
			err = pl_vec_push(&graph->pending, *bundle);
		} else if (!is_tree && bundle->to) {
			/* perf's flat style counts the longer chains too. */
			if (graph->options->graph.style == PL_GRAPH_FLAT)
				bundle->shown = parent->weight;
			err = pl_vec_push(&graph->ended, *bundle);
		}
	}
	nr = graph->pending.nr - first;
	if (err || !is_tree || !nr)
		return err;
	qsort(graph->pending.at + first, nr, sizeof(struct bundle), lightest_first);
	graph->pending.at[first].is_last = true;
	if (limit && nr > limit) {
		memmove(graph->pending.at + first, graph->pending.at + first + nr - limit,
			limit * sizeof(struct bundle));
		graph->pending.nr = first + limit;
	}
	return 0;
}

static void put_name(const struct pl_call_graph *graph, const struct bundle *bundle, u32 depth)
{
	const struct pl_frame *frame =
		pl_rows_site(graph->rows, bundle->chains->sites[depth])->frame;

	if (!frame->symbol) {
		pl_printf(graph->text, "%#" PRIx64, frame->ip);
		return;
	}
	pl_puts_safe(graph->text, frame->symbol->name);
	pl_puts(graph->text, frame->outer ? " (inlined)" : "");
}

static void put_value(const struct pl_call_graph *graph, const struct bundle *bundle)
{
	if (graph->options->graph.value == PL_VALUE_PERCENT)
		pl_put_percent(graph->text, pl_percent(bundle->shown.period, graph->whole), 0,
			       graph->options->colour);
	else
		pl_put_dec(graph->text, graph->options->graph.value == PL_VALUE_COUNT ?
			   bundle->shown.count : bundle->shown.period, 0, ' ');
}

static void put_prefix(const struct pl_call_graph *graph, const char *more)
{
	pl_put_bytes(graph->text, graph->prefix.data, graph->prefix.size);
	pl_puts(graph->text, more);
}

static int flush_if_large(const struct pl_call_graph *graph)
{
	return graph->text->size < PL_REPORT_FLUSH_SIZE ? pl_buffer_status(&graph->prefix) :
	       pl_outfile_flush(graph->out, graph->text, graph->diag);
}

/* What all of a row's samples share is shown without a value. */
static void put_trunk(struct pl_call_graph *graph, const struct pl_row *row,
		      const struct bundle *trunk)
{
	u32 first = graph->options->sort.keys[0] == PL_SORT_SYMBOL &&
		    pl_rows_site(graph->rows, trunk->chains->sites[0])->key.class == row->key.class;

	for (u32 depth = first; depth < trunk->to; depth++) {
		if (depth == first) {
			put_prefix(graph, "|\n");
			put_prefix(graph, "---");
			pl_puts(&graph->prefix, "   ");
		} else {
			put_prefix(graph, "");
		}
		put_name(graph, trunk, depth);
		pl_putc(graph->text, '\n');
		if (depth - first + 1 == graph->options->graph.limit)
			break;
	}
}

static void put_branch(struct pl_call_graph *graph, const struct bundle *branch)
{
	graph->prefix.size = branch->indent;
	put_prefix(graph, "|" INDENT "\n");
	put_prefix(graph, branch->is_last ? " --" : "|--");
	put_value(graph, branch);
	pl_puts(graph->text, "--");
	pl_puts(&graph->prefix, branch->is_last ? " " INDENT : "|" INDENT);
	for (u32 depth = branch->from; depth < branch->to; depth++) {
		if (depth > branch->from)
			put_prefix(graph, "");
		put_name(graph, branch, depth);
		pl_putc(graph->text, '\n');
	}
}

static int put_tree(struct pl_call_graph *graph, const struct pl_row *row)
{
	bool any = false;
	int err = 0;

	if (graph->pending.nr == 1 && graph->pending.at[0].weight.period == row->total.period) {
		struct bundle trunk = graph->pending.at[--graph->pending.nr];
		size_t before = graph->text->size;

		put_trunk(graph, row, &trunk);
		any = graph->text->size > before;
		err = split(graph, &trunk);
	}
	for (; !err && graph->pending.nr; any = true) {
		struct bundle branch = graph->pending.at[--graph->pending.nr];

		put_branch(graph, &branch);
		err = split(graph, &branch) ?: flush_if_large(graph);
	}
	pl_puts(graph->text, any ? "\n" : "");
	return err;
}

static void put_whole_chain(const struct pl_call_graph *graph, const struct bundle *bundle)
{
	bool is_flat = graph->options->graph.style == PL_GRAPH_FLAT;

	pl_puts(graph->text, is_flat ? " " INDENT : "");
	put_value(graph, bundle);
	for (u32 depth = 0; depth < bundle->to; depth++) {
		pl_puts(graph->text, is_flat ? "\n" MARGIN "    " :
				     depth ? graph->options->separator ?: ";" : " ");
		put_name(graph, bundle, depth);
	}
	pl_puts(graph->text, is_flat ? "\n\n" : "\n");
}

static int put_list(struct pl_call_graph *graph)
{
	size_t limit = graph->options->graph.limit ?: SIZE_MAX;
	int err = 0;

	while (!err && graph->pending.nr) {
		struct bundle bundle = graph->pending.at[--graph->pending.nr];

		err = split(graph, &bundle);
	}
	pl_vec_sort(&graph->ended, lightest_first);
	for (; !err && limit && graph->ended.nr; limit--) {
		put_whole_chain(graph, &graph->ended.at[--graph->ended.nr]);
		err = flush_if_large(graph);
	}
	return err;
}

int pl_call_graph_put(struct pl_call_graph *graph, const struct pl_row *row, struct pl_diag *diag)
{
	if (!row->starts)
		return 0;
	if (pl_vec_reserve(&graph->chains, row->nr_starts) ||
	    pl_vec_reserve(&graph->spare, row->nr_starts))
		return -ENOMEM;
	for (size_t i = 0; i < row->nr_starts; i++) {
		struct pl_start start = row->starts[i];
		const struct pl_trail *trail = pl_rows_trail(graph->rows, start.trail);

		graph->chains.at[i] = (struct chain){
			trail->sites + start.position, trail->depth - start.position,
			.weight = graph->rows->weights.at[start.trail],
		};
	}
	graph->whole = pl_row_whole(graph->rows, row);
	graph->threshold = pl_row_threshold(graph->rows, row);
	graph->diag = diag;
	graph->ended.nr = 0;
	graph->prefix.size = 0;
	pl_puts(&graph->prefix, MARGIN);
	return split(graph, &(struct bundle){ graph->chains.at, row->nr_starts }) ?:
	       (graph->options->graph.style == PL_GRAPH_TREE ? put_tree(graph, row) :
							       put_list(graph)) ?:
	       pl_buffer_status(&graph->prefix);
}

struct pl_call_graph *pl_call_graph_new(const struct pl_report_rows *rows, struct pl_buffer *text,
					struct pl_outfile *out)
{
	struct pl_call_graph *graph = malloc(sizeof(*graph));

	if (!graph)
		return NULL;
	*graph = (struct pl_call_graph){ rows, rows->plan.options, .text = text, .out = out };
	graph->bundle_of = calloc(rows->nodes.nr + 1, sizeof(*graph->bundle_of));
	if (graph->bundle_of)
		return graph;
	free(graph);
	return NULL;
}

void pl_call_graph_free(struct pl_call_graph *graph)
{
	if (!graph)
		return;
	pl_vec_free(&graph->chains);
	pl_vec_free(&graph->spare);
	pl_vec_free(&graph->parts);
	pl_vec_free(&graph->pending);
	pl_vec_free(&graph->ended);
	pl_buffer_free(&graph->prefix);
	free(graph->bundle_of);
	free(graph);
}
