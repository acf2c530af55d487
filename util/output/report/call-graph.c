// SPDX-License-Identifier: GPL-2.0-only
/*
 * No tree is built. The chains of a row are sorted by their next frame, and
 * each bundle that is heavy enough is followed further.
 */
#include "util/base/text.h"
#include "util/output/report/call-graph.h"

#define MARGIN	"            "
#define INDENT	"          "

struct chain {
	const u32 *sites;
	u32 length;
	u32 next;	/* the node at the depth at hand plus one, or 0 past the end */
	struct pl_weight weight;
};

/* Chains that agree up to ->to; they parted from the others at ->from. */
struct bundle {
	struct chain *chains;
	size_t nr;
	u32 from, to;
	struct pl_weight weight;
	size_t indent;		/* how much of the prefix is its parent's */
	bool is_last;		/* of its siblings */
};

struct graph {
	const struct pl_report_rows *rows;
	const struct pl_report_options *options;
	u64 whole, threshold;
	PL_VEC(struct chain) chains;
	PL_VEC(struct bundle) pending, ended;	/* the next to show is last */
	struct pl_buffer prefix, *text;
	struct pl_outfile *out;
	struct pl_diag *diag;
};

void pl_put_percent(struct pl_buffer *out, double percent, int width, bool colour)
{
	colour = colour && percent > 0.5;
	if (colour)
		pl_puts(out, percent >= 5 ? "\033[31m" : "\033[32m");
	pl_printf(out, "%*.2f%%", max(width - 1, 0), percent);
	if (colour)
		pl_puts(out, "\033[m");
}

static u32 node_at(const struct graph *graph, const struct chain *chain, u32 depth)
{
	return depth < chain->length ? pl_rows_site(graph->rows, chain->sites[depth])->key.node + 1 : 0;
}

static int compare_chains(const void *left, const void *right)
{
	const struct chain *a = left, *b = right;

	return cmp_int(a->next, b->next);
}

static int lightest_first(const void *left, const void *right)
{
	const struct bundle *a = left, *b = right;

	return cmp_int(a->weight.period, b->weight.period) ?: cmp_int(b->chains, a->chains);
}

/* Moves ->to on for as long as all of the chains agree. */
static void follow(const struct graph *graph, struct bundle *bundle)
{
	const struct chain *first = bundle->chains;

	bundle->to = first->length;
	for (const struct chain *chain = first + 1; chain < first + bundle->nr; chain++) {
		u32 depth = bundle->from + 1;

		while (depth < bundle->to && node_at(graph, chain, depth) == node_at(graph, first, depth))
			depth++;
		bundle->to = depth;
	}
}

/* Queues the heavy bundles that go on from @parent, and notes the one that ends there. */
static int split(struct graph *graph, const struct bundle *parent)
{
	bool is_tree = graph->options->graph.style == PL_GRAPH_TREE;
	struct chain *chain = parent->chains, *end = chain + parent->nr;
	size_t first = graph->pending.nr, nr, limit = graph->options->graph.limit;
	int err = 0;

	for (size_t i = 0; i < parent->nr; i++)
		chain[i].next = node_at(graph, &chain[i], parent->to);
	qsort(chain, parent->nr, sizeof(*chain), compare_chains);
	while (!err && chain < end) {
		struct bundle bundle = { chain, 0, parent->to, parent->to, .indent = graph->prefix.size };

		for (; chain < end && chain->next == bundle.chains->next; chain++, bundle.nr++)
			pl_weight_add(&bundle.weight, chain->weight);
		if (bundle.weight.period < graph->threshold)
			continue;
		if (bundle.chains->next) {
			follow(graph, &bundle);
			err = pl_vec_push(&graph->pending, bundle);
		} else if (!is_tree && bundle.to) {
			err = pl_vec_push(&graph->ended, bundle);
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

static void put_name(const struct graph *graph, const struct bundle *bundle, u32 depth)
{
	const struct pl_frame *frame = pl_rows_site(graph->rows, bundle->chains->sites[depth])->frame;

	if (!frame->routine) {
		pl_printf(graph->text, "%#" PRIx64, frame->ip);
		return;
	}
	pl_puts_safe(graph->text, frame->routine->name);
	pl_puts(graph->text, frame->outer ? " (inlined)" : "");
}

static void put_value(const struct graph *graph, const struct bundle *bundle)
{
	if (graph->options->graph.value == PL_VALUE_PERCENT)
		pl_put_percent(graph->text, pl_percent(bundle->weight.period, graph->whole), 0,
			       graph->options->colour);
	else
		pl_put_dec(graph->text, graph->options->graph.value == PL_VALUE_COUNT ?
			   bundle->weight.count : bundle->weight.period, 0, ' ');
}

static void put_prefix(const struct graph *graph, const char *more)
{
	pl_put_bytes(graph->text, graph->prefix.data, graph->prefix.size);
	pl_puts(graph->text, more);
}

static int flush_if_large(const struct graph *graph)
{
	return graph->text->size < PL_REPORT_FLUSH_SIZE ? pl_buffer_status(&graph->prefix) :
	       pl_outfile_flush(graph->out, graph->text, graph->diag);
}

/* What all of a row's samples share is shown without a value. */
static void put_trunk(struct graph *graph, const struct pl_row *row, const struct bundle *trunk)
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

static void put_branch(struct graph *graph, const struct bundle *branch)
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

static int put_tree(struct graph *graph, const struct pl_row *row)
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

static void put_whole_chain(const struct graph *graph, const struct bundle *bundle)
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

static int put_list(struct graph *graph)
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

int pl_put_call_graph(const struct pl_report_rows *rows, const struct pl_row *row,
		      struct pl_buffer *text, struct pl_outfile *out, struct pl_diag *diag)
{
	struct graph graph = {
		rows, rows->plan.options, pl_row_whole(rows, row), pl_row_threshold(rows, row),
		.text = text, .out = out, .diag = diag,
	};
	int err;

	if (!row->starts)
		return 0;
	err = pl_vec_reserve(&graph.chains, row->nr_starts);
	for (size_t i = 0; !err && i < row->nr_starts; i++) {
		struct pl_start start = row->starts[i];
		const struct pl_trail *trail = pl_rows_trail(rows, start.trail);

		graph.chains.at[graph.chains.nr++] = (struct chain){
			trail->sites + start.position, trail->depth - start.position,
			.weight = rows->weights.at[start.trail],
		};
	}
	pl_puts(&graph.prefix, MARGIN);
	err = err ?: split(&graph, &(struct bundle){ graph.chains.at, graph.chains.nr }) ?:
	      graph.options->graph.style == PL_GRAPH_TREE ? put_tree(&graph, row) : put_list(&graph);
	err = err ?: pl_buffer_status(&graph.prefix);
	pl_vec_free(&graph.chains);
	pl_vec_free(&graph.pending);
	pl_vec_free(&graph.ended);
	pl_buffer_free(&graph.prefix);
	return err;
}
