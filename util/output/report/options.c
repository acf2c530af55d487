// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <strings.h>

#include "util/output/percent.h"
#include "util/output/report/options.h"

static const char *const key_names[] = {
	"comm", "pid", "tid", "cpu", "dso", "symbol", "srcline", "trace",
};

/* perf takes any start of a word, and the first word that has it. */
static int find_word(const char *const *words, size_t nr, const char *text, size_t size)
{
	for (size_t i = 0; size && i < nr; i++) {
		if (!strncasecmp(words[i], text, size))
			return i;
	}
	return -1;
}

#define FIND_WORD(words, text, size) find_word(words, ARRAY_SIZE(words), text, size)

int pl_sort_order_parse(struct pl_sort_order *order, const char *text, struct pl_diag *diag)
{
	size_t size;

	order->is_asked = true;
	if (*text == '+')
		text++;
	else
		order->nr = 0;
	for (; *text; text += size + strspn(text + size, ", ")) {
		int key;

		size = strcspn(text, ", ");
		key = FIND_WORD(key_names, text, size);
		/* Rows go by their overhead in any case. */
		if (size == strlen("overhead") && pl_starts_with(text, "overhead") && !order->nr)
			continue;
		if (key < 0)
			return pl_fail_usage(diag,
					     "the key '%.*s' is not in perf-lite report; give comm, pid, tid, cpu, dso, symbol, srcline or trace",
					     (int)size, text);
		if (!pl_sorts_by(order, key))
			order->keys[order->nr++] = key;
	}
	return order->nr ? 0 : pl_fail_usage(diag, "no key is named");
}

static bool take_graph_word(struct pl_graph_options *options, const char *text, size_t size)
{
	static const char *const styles[] = { "graph", "flat", "folded", "none" };
	static const char *const orders[] = { "caller", "callee" };
	static const char *const keys[] = { "function" };
	static const char *const values[] = { "percent", "period", "count" };

	if (FIND_WORD(styles, text, size) >= 0)
		options->style = FIND_WORD(styles, text, size);
	else if (FIND_WORD(orders, text, size) >= 0)
		options->order = PL_ORDER_CALLER + FIND_WORD(orders, text, size);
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
	for (; !err && *text; text += size + strspn(text + size, ",")) {
		size = strcspn(text, ",");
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
