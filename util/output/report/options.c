// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <strings.h>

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

int pl_sort_order_parse(struct pl_sort_order *order, const char *text, struct pl_diag *diag)
{
	int err = 0;

	if (*text != '+')
		order->nr = 0;
	else if (!order->nr)
		err = pl_sort_order_add(order, PL_DEFAULT_SORT_KEYS, diag);
	return err ?: pl_sort_order_add(order, text + (*text == '+'), diag);
}

int pl_sort_order_choose(struct pl_sort_order *order, const char *default_keys, const char *text,
			 struct pl_diag *diag)
{
	int err = pl_sort_order_parse(order, default_keys, diag);

	return err || !text ? err : pl_sort_order_parse(order, text, diag);
}

static bool take_graph_word(struct pl_graph_options *options, const char *text, size_t size)
{
	static const char *const styles[] = {
		[PL_GRAPH_TREE]		= "graph",
		[PL_GRAPH_FLAT]		= "flat",
		[PL_GRAPH_FOLDED]	= "folded",
		[PL_GRAPH_NONE]		= "none",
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
	static const char *const keys[] = { "function" };

	if (FIND_WORD(styles, text, size) >= 0)
		options->style = FIND_WORD(styles, text, size);
	else if (FIND_WORD(orders, text, size) >= 0)
		options->order = FIND_WORD(orders, text, size);
	else if (FIND_WORD(values, text, size) >= 0)
		options->value = FIND_WORD(values, text, size);
	else
		return FIND_WORD(keys, text, size) >= 0;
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
					     "'%.*s' is not in perf-lite report; give graph, flat, folded or none, a threshold, caller or callee, and percent, period or count",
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
