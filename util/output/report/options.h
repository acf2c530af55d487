/* SPDX-License-Identifier: GPL-2.0-only */
/* What a report shows, and the words of --sort and -g that choose it. */
#ifndef PL_OUTPUT_REPORT_OPTIONS_H
#define PL_OUTPUT_REPORT_OPTIONS_H

#include "util/hist/call-graph.h"
#include "util/hist/neighbours.h"

enum pl_graph_order { PL_ORDER_DEFAULT, PL_ORDER_CALLER, PL_ORDER_CALLEE };
enum pl_graph_value { PL_VALUE_PERCENT, PL_VALUE_PERIOD, PL_VALUE_COUNT };

struct pl_graph_options {
	enum pl_graph_style style;
	enum pl_graph_order order;
	enum pl_graph_value value;
	double min_percent;
	u32 limit;		/* of branches at each fork; 0 is none */
	bool is_asked;
};

struct pl_report_options {
	struct pl_sort_order sort;	/* empty for the default */
	struct pl_graph_options graph;
	double min_percent;
	const char *separator;	/* or NULL */
	const char *neighbours_of[PL_NR_DIRECTIONS];	/* from --callers and --callees */
	bool children, show_samples, show_period, full_source_path;
	bool quiet, colour;
	bool mem_mode;		/* rows weigh their samples' latencies */
	const char *sort_text;	/* the keys as the user wrote them; or NULL */
};

#define PL_REPORT_DEFAULTS	{ .graph.min_percent = 0.5, .children = true }
#define PL_DEFAULT_SORT_KEYS	"comm,dso,symbol"
#define PL_LANG_SORT_KEYS	"function,source"

/* For --sort. A text that starts with '+' adds to the keys so far, or to the default ones. */
int pl_sort_order_parse(struct pl_sort_order *order, const char *text, struct pl_diag *diag);
/* The same for a command whose @default_keys are known only later. @text may be NULL. */
int pl_sort_order_choose(struct pl_sort_order *order, const char *default_keys, const char *text,
			 struct pl_diag *diag);
int pl_graph_options_parse(struct pl_graph_options *options, const char *text,
			   struct pl_diag *diag);

#endif
