// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/base/text.h"
#include "util/cli/pager.h"
#include "util/cli/report-options.h"
#include "util/cli/values.h"

/* Keys that start with '+' add to those of an earlier --sort. */
static int parse_sort(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	char **keys = value;
	char *all = *text == '+' && *keys ? pl_format("%s,%s", *keys, text + 1) : strdup(text);

	free(*keys);
	*keys = all;
	return all ? 0 : -ENOMEM;
}

static int parse_graph(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	if (negated)
		text = "none";
	return pl_graph_options_parse(value, text ?: "graph,0.5,caller", diag);
}

static int parse_history(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	struct pl_graph_options *graph = value;

	graph->shows_history = !negated;
	graph->node_kind = negated ? PL_NODE_FUNCTION : PL_NODE_ADDRESS;
	return 0;
}

static int parse_percentage(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	bool *is_relative = value;

	*is_relative = !strcmp(text, "relative");
	if (*is_relative || !strcmp(text, "absolute"))
		return 0;
	return pl_fail_usage(diag, "'%s' is neither relative nor absolute", text);
}

/* As in perf, only the last one counts. */
static int parse_pattern(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	pl_patterns_free(value);
	return pl_patterns_add(value, text, diag);
}

static int parse_widths(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	struct pl_column_widths *widths = value;
	const char *next = text;

	widths->nr = 0;
	do {
		u64 width = 0;

		if (isdigit((u8)*next) && !pl_take_number(&next, &width))
			break;
		if (width > PL_MAX_COLUMN_WIDTH || widths->nr == ARRAY_SIZE(widths->at))
			break;
		widths->at[widths->nr++] = width;
		if (!*next)
			return 0;
	} while (pl_take_char(&next, ','));
	return pl_fail_usage(diag, "'%s' is not a list of widths up to %d, such as 8,20,0", text,
			     PL_MAX_COLUMN_WIDTH);
}

static int parse_quantum(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	static const struct {
		const char *name;
		u64 nanoseconds;
	} units[] = {
		{ "", 1 }, { "ns", 1 }, { "us", 1000 }, { "ms", 1000000 }, { "s", 1000000000 }
	};
	char *end;
	u64 number = strtoull(text, &end, 0);

	end += strspn(end, " ");
	for (size_t i = 0; isdigit((u8)*text) && number && i < ARRAY_SIZE(units); i++) {
		if (!strcmp(end, units[i].name) &&
		    !__builtin_mul_overflow(number, units[i].nanoseconds, (u64 *)value))
			return 0;
	}
	return pl_fail_usage(diag, "'%s' is not a whole number of s, ms, us or ns, such as 100ms",
			     text);
}

static int parse_number(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	s64 number = 0;
	int err = pl_parse_integer(text, -1, INT32_MAX, &number, diag);

	*(int *)value = number;
	return err;
}

#define PL_SETTINGS struct pl_report_options

const struct pl_option pl_report_option_table[] = {
	OPT_CALLBACK('s', "sort", sort_text, "key,...",
		     "what tells rows apart, such as tgid or srcline (default: comm,dso,symbol)",
		     parse_sort),
	OPT_STRING('F', "fields", fields_text, "field,...",
		   "the columns, such as overhead,sample,symbol"),
	OPT_FLAG('H', "hierarchy", hierarchy, "indent each key's rows below the key before"),
	OPT_FLAG(0, "group", shows_groups, "show the events of a group side by side"),
	OPT_CALLBACK(0, "group-sort-idx", ordering_member, "n",
		     "the same, ordered by this member of the group, from 0", parse_number),
	OPT_FLAG(0, "children", children, "count callees' samples for their callers (default)"),
	OPT_CALLBACK('g', "call-graph", graph, "style,threshold,order,value",
		     "graph, fractal, flat, folded or none; caller or callee; function or address",
		     parse_graph, .argument = PL_ARGUMENT_OPTIONAL),
	OPT_STRING(0, "callers", neighbours_of[PL_CALLERS], "function",
		   "show the functions that call this one"),
	OPT_STRING(0, "callees", neighbours_of[PL_CALLEES], "function",
		   "show the functions that this one calls"),
	OPT_CALLBACK('p', "parent", parents, "regex", "tell rows apart by the caller that matches",
		     parse_pattern),
	OPT_FLAG('x', "exclude-other", excludes_other, "hide the samples without such a caller"),
	OPT_CALLBACK(0, "ignore-callees", ignore_callees, "regex",
		     "charge all that these functions call to them", parse_pattern),
	OPT_FLAG('U', "hide-unresolved", hides_unresolved, "leave out addresses without a name"),
	OPT_STRING(0, "symbol-filter", symbol_part, "text", "only functions with this in the name"),
	OPT_CALLBACK(0, "socket-filter", socket, "n", "only samples from this socket",
		     parse_number),
	OPT_CALLBACK(0, "percentage", is_relative, "base",
		     "relative to what the filters leave, or absolute (default)", parse_percentage),
	OPT_CALLBACK(0, "time-quantum", time_quantum, "time",
		     "the step of the key time (default: 100ms)", parse_quantum),
	OPT_FLAG(0, "ns", nanoseconds, "show that key with nanoseconds"),
	OPT_FLAG(0, "raw-trace", raw_trace, "show tracepoints' fields without their print format"),
	OPT_FLAG(0, "mem-mode", mem_mode, "weigh samples by latency, and show their data"),
	OPT_FLAG('b', "branch-stack", branch_stack, "count taken branches in the place of samples"),
	OPT_CALLBACK(0, "branch-history", graph, NULL, "show the branches that led to each sample",
		     parse_history),
	OPT_FLAG(0, "total-cycles", total_cycles, "list basic blocks by the cycles that they took"),
	OPT_FLAG('n', "show-nr-samples", show_samples, "add a column with the samples"),
	OPT_FLAG(0, "show-total-period", show_period, "add a column with their periods"),
	OPT_FLAG(0, "show-cpu-utilization", show_levels, "add the shares of kernel and user mode"),
	OPT_FLAG(0, "skip-empty", skips_empty, "leave out events without samples (default)"),
	OPT_CALLBACK('t', "field-separator", separator, "separator", "put this between the columns",
		     pl_parse_separator),
	OPT_CALLBACK('w', "column-widths", widths, "width,...", "cut or pad the columns to these",
		     parse_widths),
	OPT_FLAG(0, "full-source-path", full_source_path, "print source files' folders too"),
	OPT_FLAG('T', "threads", shows_threads, "add each thread's counts, from perf record -s"),
	OPT_STRING(0, "pretty", threads_style, "style", "normal, or raw for a line for each count"),
	OPT_CALLBACK(0, "stdio-color", colour, "when", "always, never or auto (default)",
		     pl_parse_colour, .argument = PL_ARGUMENT_OPTIONAL),
	OPT_STRING('M', "disassembler-style", annotate.style, "style",
		   "objdump's -M in the browser, such as intel"),
	OPT_STRING(0, "objdump", annotate.objdump, "path", "the objdump that the browser runs"),
	OPT_FLAG(0, "source", annotate.source, "show source lines in its annotation (default)"),
	OPT_END()
};

/* Refuses what does not go with a view of the branch stacks. */
static int check_branch_options(const struct pl_report_options *options, bool json, bool lang,
				struct pl_diag *diag)
{
	bool blocks = options->total_cycles, history = options->graph.shows_history;
	bool counts = pl_report_counts_branches(options);
	const char *view = history ? "--branch-history" : "-b";
	const struct {
		bool is_given;
		const char *name;
	} others[] = {
		{ lang, "--lang" },
		{ options->mem_mode, "--mem-mode" },
		{ pl_report_shows_neighbours(options), "--callers or --callees" },
		{ options->ignore_callees.nr, "--ignore-callees" },
		{ history && blocks, "--branch-history" },
		{ history && counts, "a key of -b" },
		{ (history || blocks) && options->hierarchy, "--hierarchy" },
		{ (history || blocks) && options->hides_unresolved, "--hide-unresolved" },
		{ (history || blocks) && (options->parents.nr || options->excludes_other),
		  "--parent or --exclude-other" },
		{ (history || blocks) && json, "--json" },
		{ blocks && options->fields_text, "--fields" },
		{ blocks && pl_report_shows_groups(options), "--group" },
		{ blocks && options->symbol_part, "--symbol-filter" },
		{ blocks && options->socket >= 0, "--socket-filter" },
		{ blocks && options->shows_threads, "--threads" },
	};

	for (size_t i = 0; (blocks || history || counts) && i < ARRAY_SIZE(others); i++) {
		if (others[i].is_given)
			return pl_fail_usage(diag, "%s cannot be used with %s; leave one of them out",
					     blocks ? "--total-cycles" : view, others[i].name);
	}
	return 0;
}

int pl_report_options_check(const struct pl_report_options *options, bool json, bool lang,
			    struct pl_diag *diag)
{
	bool neighbours = pl_report_shows_neighbours(options);
	bool groups = pl_report_shows_groups(options);
	const struct {
		bool is_given;
		const char *first, *second;
	} conflicts[] = {
		{ options->hierarchy && options->fields_text, "--hierarchy", "--fields" },
		{ options->hierarchy && neighbours, "--hierarchy", "--callers or --callees" },
		{ options->hierarchy && json, "--hierarchy", "--json" },
		{ groups && neighbours, "--group", "--callers or --callees" },
		{ groups && json, "--group", "--json" },
		{ options->shows_threads && json, "--threads", "--json" },
		{ options->is_relative && neighbours, "--percentage relative",
		  "--callers or --callees" },
		{ options->graph.node_kind != PL_NODE_FUNCTION && lang, "-g address or srcline",
		  "--lang" },
	};
	int err = check_branch_options(options, json, lang, diag);

	for (size_t i = 0; !err && i < ARRAY_SIZE(conflicts); i++) {
		if (conflicts[i].is_given)
			return pl_fail_usage(diag, "%s cannot be used with %s; leave one of them out",
					     conflicts[i].first, conflicts[i].second);
	}
	return err;
}
