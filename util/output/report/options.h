/* SPDX-License-Identifier: GPL-2.0-only */
/* What a report shows, and the words of --sort and -g that choose it. */
#ifndef PL_OUTPUT_REPORT_OPTIONS_H
#define PL_OUTPUT_REPORT_OPTIONS_H

#include "util/hist/call-graph.h"
#include "util/hist/neighbours.h"
#include "util/output/annotate/annotate.h"

/* One long name would otherwise widen every row. */
#define PL_MAX_COLUMN_WIDTH 4096

enum pl_graph_order { PL_ORDER_DEFAULT, PL_ORDER_CALLER, PL_ORDER_CALLEE };
enum pl_graph_value { PL_VALUE_PERCENT, PL_VALUE_PERIOD, PL_VALUE_COUNT };

struct pl_graph_options {
	enum pl_graph_style style;
	enum pl_graph_order order;
	enum pl_graph_value value;
	enum pl_node_kind node_kind;
	double min_percent;
	u32 limit;		/* of branches at each fork; 0 is none */
	bool is_asked;
	bool shows_history;	/* the branches that led to a sample, in the place of its callers */
};

/* From the first column on. 0 leaves a column as it is. */
struct pl_column_widths {
	u16 at[2 * PL_MAX_SORT_KEYS];
	size_t nr;
};

struct pl_report_options {
	/* As the user wrote them; or NULL. */
	char *sort_text;
	const char *fields_text;
	struct pl_graph_options graph;
	double min_percent;
	const char *separator;	/* or NULL */
	const char *neighbours_of[PL_NR_DIRECTIONS];	/* from --callers and --callees */
	bool children, show_samples, show_period, full_source_path;
	bool quiet, colour;
	bool mem_mode;		/* rows weigh their samples' latencies */
	bool branch_stack, total_cycles;
	bool hierarchy, shows_groups, show_levels, skips_empty;
	int ordering_member;	/* from --group-sort-idx; or -1 */
	struct pl_column_widths widths;
	bool shows_threads;
	const char *threads_style;	/* or NULL */

	/* Which samples count, and for which row. */
	struct pl_patterns parents, ignore_callees;
	bool excludes_other, hides_unresolved, is_relative;
	const char *symbol_part;	/* or NULL */
	int socket;			/* or -1 */

	/* As in struct pl_key_options. */
	bool raw_trace, nanoseconds;
	u64 time_quantum;
	const struct pl_cgroups *cgroups;

	struct pl_annotate_options annotate;	/* for the browser */
};

#define PL_REPORT_DEFAULTS {								\
	.graph.min_percent = 0.5, .children = true, .skips_empty = true, .ordering_member = -1,	\
	.socket = -1, .time_quantum = 100000000, .annotate.source = true,		\
}
#define PL_DEFAULT_SORT_KEYS	"comm,dso,symbol"
#define PL_HISTORY_SORT_KEYS	"srcline,symbol,dso"
#define PL_LANG_SORT_KEYS	"function,source"

static inline bool pl_report_shows_neighbours(const struct pl_report_options *options)
{
	return options->neighbours_of[PL_CALLERS] || options->neighbours_of[PL_CALLEES];
}

static inline bool pl_report_shows_groups(const struct pl_report_options *options)
{
	return options->shows_groups || options->ordering_member > 0;
}

/* Whether the rows count branches: with -b, or with a key that looks at them. */
bool pl_report_counts_branches(const struct pl_report_options *options);
/* Whether an option asks for what only the text can show, and not the browser. */
bool pl_report_needs_text(const struct pl_report_options *options);
void pl_report_options_free(struct pl_report_options *options);

/* For --sort of other commands. @text may be NULL, or start with '+' to add to @default_keys. */
int pl_sort_order_choose(struct pl_sort_order *order, const char *default_keys, const char *text,
			 struct pl_diag *diag);
int pl_graph_options_parse(struct pl_graph_options *options, const char *text,
			   struct pl_diag *diag);

#endif
