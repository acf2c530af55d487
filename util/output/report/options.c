// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <strings.h>

#include "util/hist/fields.h"
#include "util/output/percent.h"
#include "util/output/report/options.h"

/* perf takes any start of a word, and the first word that has it. */
static int find_word(const char *const *words, size_t nr, const char *text, size_t size)
{
	for (size_t i = 0; size && i < nr; i++) {
		if (words[i] && !strncasecmp(words[i], text, size))
			return i;
	}
	return -1;
}

#define FIND_WORD(words, text, size) find_word(words, ARRAY_SIZE(words), text, size)

bool pl_report_counts_branches(const struct pl_report_options *options)
{
	return (options->branch_stack && !options->graph.shows_history) ||
	       pl_fields_name_branch_key(options->sort_text ?: "") ||
	       pl_fields_name_branch_key(options->fields_text ?: "");
}

bool pl_report_needs_text(const struct pl_report_options *options)
{
	const struct pl_graph_options *graph = &options->graph;

	if ((graph->style != PL_GRAPH_TREE && graph->style != PL_GRAPH_NONE) || graph->limit ||
	    graph->value != PL_VALUE_PERCENT || graph->node_kind != PL_NODE_FUNCTION)
		return true;
	if (pl_report_counts_branches(options) || graph->shows_history || options->total_cycles)
		return true;
	if (options->fields_text ||
	    (options->sort_text && !pl_fields_are_plain_keys(options->sort_text)))
		return true;
	if (options->parents.nr || options->ignore_callees.nr || options->excludes_other ||
	    options->hides_unresolved || options->is_relative || options->symbol_part ||
	    options->socket >= 0)
		return true;
	return options->separator || options->widths.nr || options->hierarchy ||
	       options->show_levels || options->shows_threads || options->raw_trace ||
	       pl_report_shows_groups(options) || pl_report_shows_neighbours(options);
}

void pl_report_options_free(struct pl_report_options *options)
{
	free(options->sort_text);
	pl_patterns_free(&options->parents);
	pl_patterns_free(&options->ignore_callees);
}

int pl_sort_order_choose(struct pl_sort_order *order, const char *default_keys, const char *text,
			 struct pl_diag *diag)
{
	int err = 0;

	order->nr = 0;
	if (!text || *text == '+')
		err = pl_sort_order_add(order, default_keys, diag);
	return err || !text ? err : pl_sort_order_add(order, text + (*text == '+'), diag);
}

static bool take_graph_word(struct pl_graph_options *options, const char *text, size_t size)
{
	static const char *const styles[] = {
		[PL_GRAPH_TREE]		= "graph",
		[PL_GRAPH_FLAT]		= "flat",
		[PL_GRAPH_FOLDED]	= "folded",
		[PL_GRAPH_NONE]		= "none",
		[PL_GRAPH_FRACTAL]	= "fractal",
	};
	static const char *const orders[] = {
		[PL_ORDER_CALLER]	= "caller",
		[PL_ORDER_CALLEE]	= "callee",
	};
	static const char *const values[] = {
		[PL_VALUE_PERCENT]	= "percent",
		[PL_VALUE_PERIOD]	= "period",
		[PL_VALUE_COUNT]	= "count",
	};
	static const char *const kinds[] = {
		[PL_NODE_FUNCTION]	= "function",
		[PL_NODE_ADDRESS]	= "address",
		[PL_NODE_LINE]		= "srcline",
	};

	if (FIND_WORD(styles, text, size) >= 0)
		options->style = FIND_WORD(styles, text, size);
	else if (FIND_WORD(orders, text, size) >= 0)
		options->order = FIND_WORD(orders, text, size);
	else if (FIND_WORD(values, text, size) >= 0)
		options->value = FIND_WORD(values, text, size);
	else if (FIND_WORD(kinds, text, size) >= 0)
		options->node_kind = FIND_WORD(kinds, text, size);
	else if (size && !strncasecmp("branch", text, size))
		options->shows_history = true;
	else
		return false;
	return true;
}

int pl_graph_options_parse(struct pl_graph_options *options, const char *text, struct pl_diag *diag)
{
	bool has_threshold = false;
	size_t size;
	int err = 0;

	options->is_asked = true;
	for (; !err && *text; text += size + strspn(text + size, ", ")) {
		size = strcspn(text, ", ");
		if (take_graph_word(options, text, size))
			continue;
		if (!isdigit((u8)*text) && *text != '.')
			return pl_fail_usage(diag,
					     "'%.*s' is not in perf-lite report; give graph, fractal, flat, folded or none, a threshold, caller or callee, function, address or srcline, branch, and percent, period or count",
					     (int)size, text);
		if (!has_threshold)
			err = pl_percent_parse(&options->min_percent, text, size, diag);
		else if (size < 10 && strspn(text, "0123456789") == size)
			options->limit = strtoul(text, NULL, 10);
		else
			err = pl_fail_usage(diag, "'%.*s' is not a number of branches", (int)size,
					    text);
		has_threshold = true;
	}
	return err;
}
