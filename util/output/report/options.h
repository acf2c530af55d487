/* SPDX-License-Identifier: GPL-2.0-only */
/* What a report shows, and the words of --sort and -g that choose it. */
#ifndef PL_OUTPUT_REPORT_OPTIONS_H
#define PL_OUTPUT_REPORT_OPTIONS_H

#include "util/base/diag.h"

enum pl_sort_key {
	PL_SORT_COMM,
	PL_SORT_PID,		/* as in perf, both are by thread */
	PL_SORT_TID,
	PL_SORT_CPU,
	PL_SORT_DSO,
	PL_SORT_SYMBOL,
	PL_SORT_SRCLINE,
	PL_SORT_TRACE,
	PL_NR_SORT_KEYS
};

struct pl_sort_order {
	enum pl_sort_key keys[PL_NR_SORT_KEYS];
	size_t nr;
	bool is_asked;
};

struct pl_graph_options {
	enum { PL_GRAPH_TREE, PL_GRAPH_FLAT, PL_GRAPH_FOLDED, PL_GRAPH_NONE } style;
	enum { PL_ORDER_DEFAULT, PL_ORDER_CALLER, PL_ORDER_CALLEE } order;
	enum { PL_VALUE_PERCENT, PL_VALUE_PERIOD, PL_VALUE_COUNT } value;
	double min_percent;
	u32 limit;		/* of branches at each fork; 0 is none */
	bool is_asked;
};

struct pl_report_options {
	struct pl_sort_order sort;
	struct pl_graph_options graph;
	double min_percent;
	const char *separator;	/* or NULL */
	bool children, show_samples, show_period, full_source_path;
	bool quiet, colour;
};

#define PL_REPORT_DEFAULTS {						\
	.sort = { { PL_SORT_COMM, PL_SORT_DSO, PL_SORT_SYMBOL }, 3 },	\
	.graph.min_percent = 0.5,					\
	.children = true,						\
}

int pl_sort_order_parse(struct pl_sort_order *order, const char *text, struct pl_diag *diag);
int pl_graph_options_parse(struct pl_graph_options *options, const char *text,
			   struct pl_diag *diag);

static inline bool pl_sorts_by(const struct pl_sort_order *order, enum pl_sort_key key)
{
	for (size_t i = 0; i < order->nr; i++) {
		if (order->keys[i] == key)
			return true;
	}
	return false;
}

#endif
