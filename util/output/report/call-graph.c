// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/flush.h"
#include "util/output/percent.h"
#include "util/output/report/call-graph.h"
#include "util/output/report/branches.h"

#define MARGIN	"            "
#define INDENT	"          "

struct pl_graph_printer {
	const struct pl_hists *hists;
	const struct pl_report_options *options;
	struct pl_call_graph *graph;
	const struct pl_row *row;
	bool has_text;
	/* What starts each line of a tree, and how much of that belongs to each level. */
	struct pl_buffer prefix;
	PL_VEC(size_t) prefix_sizes;
};

static const struct pl_frame *frame_at(const struct pl_graph_printer *printer,
				       const struct pl_branch *branch, u32 depth)
{
	const struct pl_hists *hists = printer->hists;

	return pl_profile_frame(hists->profile, pl_tree_frame(&hists->tree, branch->stack, depth));
}

static void put_frame(struct pl_buffer *text, const struct pl_graph_printer *printer,
		      const struct pl_frame *frame)
{
	if (!frame->symbol) {
		pl_printf(text, "%#" PRIx64, frame->ip);
		return;
	}
	pl_puts_safe(text, frame->symbol->name);
	if (printer->hists->line_of_frame) {
		pl_putc(text, ' ');
		pl_puts(text, printer->hists->line_of_frame[frame->id]);
	}
	if (frame->outer)
		pl_puts(text, " (inlined)");
}

static void put_name(struct pl_buffer *text, const struct pl_graph_printer *printer,
		     const struct pl_branch *branch, u32 depth)
{
	put_frame(text, printer, frame_at(printer, branch, depth));
	if (branch->sums)
		pl_put_node_sums(text, &branch->sums[depth - branch->from]);
}

static void put_value(struct pl_buffer *text, const struct pl_graph_printer *printer,
		      const struct pl_branch *branch)
{
	const struct pl_report_options *options = printer->options;
	const struct pl_hists *hists = printer->hists;
	struct pl_weight weight = branch->weight;
	u64 whole = pl_row_whole(hists, printer->row);

	/* As in perf, --percentage relative reaches the graphs only in a hierarchy. */
	if (!options->hierarchy)
		whole += hists->profile->events.at[pl_row_event(hists, printer->row)].filtered_out;
	if (options->graph.style == PL_GRAPH_FRACTAL)
		whole = branch->fork_period;
	if (options->graph.value == PL_VALUE_PERCENT)
		pl_put_percent(text, pl_percent(weight.period, whole), 0, options->colour);
	else if (options->graph.value == PL_VALUE_COUNT)
		pl_put_dec(text, weight.count, 0, ' ');
	else
		pl_put_dec(text, weight.period, 0, ' ');
}

static void start_line(struct pl_buffer *text, const struct pl_graph_printer *printer,
		       const char *more)
{
	pl_put_bytes(text, printer->prefix.data, printer->prefix.size);
	pl_puts(text, more);
}

/* Where the row's line starts with its symbol, perf does not say that again below it. */
static bool repeats_row(const struct pl_graph_printer *printer, const struct pl_frame *frame)
{
	const struct pl_hists *hists = printer->hists;
	const struct pl_frame *own = hists->classes.firsts.at[printer->row->key.class];
	u32 class = hists->classes.of_frame[frame->id];

	if (printer->options->fields_text ||
	    pl_sort_order_find(&hists->profile->options.sort, "symbol") != 0)
		return false;
	if (class != PL_NO_CLASS)
		return class == printer->row->key.class;
	return frame->symbol == own->symbol && (frame->symbol || frame->place == own->place);
}

/* What all of a row's samples share is shown without a value. */
static void put_trunk(struct pl_buffer *text, struct pl_graph_printer *printer,
		      const struct pl_branch *trunk)
{
	u32 first = trunk->from + repeats_row(printer, frame_at(printer, trunk, trunk->from));
	u32 limit = printer->options->graph.limit;
	u32 end = limit ? min(trunk->to, first + limit) : trunk->to;

	for (u32 depth = first; depth < end; depth++) {
		if (depth == first) {
			start_line(text, printer, "|\n");
			start_line(text, printer, "---");
			pl_puts(&printer->prefix, "   ");
		} else {
			start_line(text, printer, "");
		}
		put_name(text, printer, trunk, depth);
		pl_putc(text, '\n');
		printer->has_text = true;
	}
}

static void put_branch(struct pl_buffer *text, struct pl_graph_printer *printer,
		       const struct pl_branch *branch)
{
	start_line(text, printer, "|" INDENT "\n");
	start_line(text, printer, branch->is_last ? " --" : "|--");
	put_value(text, printer, branch);
	pl_puts(text, "--");
	pl_puts(&printer->prefix, branch->is_last ? " " INDENT : "|" INDENT);
	for (u32 depth = branch->from; depth < branch->to; depth++) {
		if (depth > branch->from)
			start_line(text, printer, "");
		put_name(text, printer, branch, depth);
		pl_putc(text, '\n');
	}
	printer->has_text = true;
}

static void put_rest(struct pl_buffer *text, const struct pl_graph_printer *printer,
		     const struct pl_branch *rest)
{
	if (printer->options->graph.value == PL_VALUE_COUNT && !rest->weight.count)
		return;
	start_line(text, printer, " --");
	put_value(text, printer, rest);
	pl_puts(text, "--[...]\n");
}

static int put_in_tree(struct pl_buffer *text, struct pl_graph_printer *printer,
		       const struct pl_branch *branch)
{
	printer->prefix.size = printer->prefix_sizes.at[branch->level];
	printer->prefix_sizes.nr = branch->level + 1;
	if (branch->is_trunk)
		put_trunk(text, printer, branch);
	else if (branch->is_rest)
		put_rest(text, printer, branch);
	else
		put_branch(text, printer, branch);
	if (printer->prefix.failed)
		return -ENOMEM;
	return pl_vec_push(&printer->prefix_sizes, printer->prefix.size);
}

static void put_flat_chain(struct pl_buffer *text, const struct pl_graph_printer *printer,
			   const struct pl_branch *chain)
{
	pl_puts(text, " " INDENT);
	put_value(text, printer, chain);
	for (u32 depth = chain->from; depth < chain->to; depth++) {
		pl_puts(text, "\n" MARGIN "    ");
		put_name(text, printer, chain, depth);
	}
	pl_puts(text, "\n\n");
}

static void put_folded_chain(struct pl_buffer *text, const struct pl_graph_printer *printer,
			     const struct pl_branch *chain)
{
	const char *between = printer->options->separator ?: ";";

	put_value(text, printer, chain);
	for (u32 depth = chain->from; depth < chain->to; depth++) {
		pl_puts(text, depth == chain->from ? " " : between);
		put_name(text, printer, chain, depth);
	}
	pl_putc(text, '\n');
}

int pl_graph_printer_put(struct pl_graph_printer *printer, struct pl_buffer *text)
{
	enum pl_graph_style style = printer->options->graph.style;
	struct pl_branch branch;
	int ret = pl_call_graph_next(printer->graph, &branch);

	if (!ret && printer->has_text)
		pl_putc(text, '\n');
	if (ret <= 0)
		return ret;
	if (style == PL_GRAPH_FLAT)
		put_flat_chain(text, printer, &branch);
	else if (style == PL_GRAPH_FOLDED)
		put_folded_chain(text, printer, &branch);
	else if (put_in_tree(text, printer, &branch))
		return -ENOMEM;
	return 1;
}

int pl_graph_printer_start(struct pl_graph_printer *printer, const struct pl_row *row)
{
	printer->row = row;
	printer->has_text = false;
	printer->prefix.size = 0;
	printer->prefix_sizes.nr = 0;
	pl_puts(&printer->prefix, MARGIN);
	if (pl_vec_push(&printer->prefix_sizes, printer->prefix.size))
		return -ENOMEM;
	return pl_call_graph_start(printer->graph, row);
}

int pl_graph_printer_print(struct pl_graph_printer *printer, const struct pl_row *row,
			   struct pl_buffer *text, struct pl_outfile *out, struct pl_diag *diag)
{
	int ret = pl_graph_printer_start(printer, row);

	while (!ret) {
		ret = pl_graph_printer_put(printer, text);
		if (ret <= 0)
			break;
		ret = pl_flush_if_full(out, text, diag);
	}
	return ret;
}

struct pl_graph_printer *pl_graph_printer_new(const struct pl_hists *hists,
					      const struct pl_report_options *options)
{
	struct pl_graph_printer *printer = malloc(sizeof(*printer));

	if (!printer)
		return NULL;
	*printer = (struct pl_graph_printer){ .hists = hists, .options = options };
	printer->graph = pl_call_graph_new(hists, options->graph.style, options->graph.limit);
	if (printer->graph)
		return printer;
	free(printer);
	return NULL;
}

void pl_graph_printer_free(struct pl_graph_printer *printer)
{
	if (!printer)
		return;
	pl_call_graph_free(printer->graph);
	pl_buffer_free(&printer->prefix);
	pl_vec_free(&printer->prefix_sizes);
	free(printer);
}
