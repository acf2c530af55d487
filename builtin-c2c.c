// SPDX-License-Identifier: GPL-2.0-only
#include "builtin.h"
#include "util/cli/mem.h"
#include "util/cli/pager.h"
#include "util/cli/session.h"
#include "util/output/mem/c2c.h"

struct settings {
	struct pl_session_settings session;
	struct pl_c2c_view view;
	bool stdio;
};

struct choice {
	const char *word;
	u32 bits;
};

/* Returns 0 if no choice has that word. */
static u32 bits_of_word(const struct choice *choice, const char *text, size_t size)
{
	while (choice->word && (strlen(choice->word) != size || strncmp(choice->word, text, size)))
		choice++;
	return choice->bits;
}

static int parse_display(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	static const struct choice choices[] = {
		{ "tot", PL_LC_HITMS },
		{ "lcl", PL_LC(LOCAL_HITM) },
		{ "rmt", PL_LC(REMOTE_HITM) },
		{ "peer", PL_LC_PEERS },
		{}
	};
	u32 *snoops = value;

	*snoops = bits_of_word(choices, text, strlen(text));
	if (!*snoops)
		return pl_fail_usage(diag, "'%s' is no kind of snoop; give tot, lcl, rmt or peer",
				     text);
	return 0;
}

static int parse_coalesce(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	static const struct choice choices[] = {
		{ "pid", PL_BY_PID },
		{ "tid", PL_BY_TID },
		{ "iaddr", PL_BY_IP },
		{ "dso", PL_BY_DSO },
		{}
	};
	struct pl_c2c_view *view = value;

	view->coalesce = text;
	view->plan.grouping = 0;
	for (size_t size; *text; text += size + strspn(text + size, ", ")) {
		u32 bits;

		size = strcspn(text, ", ");
		bits = bits_of_word(choices, text, size);
		if (!bits && (size != strlen("offset") || !pl_starts_with(text, "offset")))
			return pl_fail_usage(diag,
					     "'%.*s' is no field; choose among pid, tid, iaddr and dso",
					     (int)size, text);
		view->plan.grouping |= bits;
	}
	return 0;
}

static int parse_graph(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	struct pl_graph_options *graph = value;
	int err;

	if (negated)
		text = "none";
	err = pl_graph_options_parse(graph, text ?: "graph,caller", diag);
	if (!err && (graph->style == PL_GRAPH_FRACTAL || graph->node_kind != PL_NODE_FUNCTION))
		return pl_fail_usage(diag, "fractal, address and srcline are only in report");
	return err;
}

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_CALLBACK('d', "display", view.plan.snoops, "snoop",
		     "rank the lines by HITMs (tot, lcl or rmt) or by peer snoops (peer)",
		     parse_display),
	OPT_CALLBACK('c', "coalesce", view, "field,...",
		     "tell a line's accesses apart by pid, tid, iaddr (default) or dso",
		     parse_coalesce),
	OPT_COUNT('N', "node-info", view.node_detail, "show each node's share; twice, its CPUs"),
	OPT_CALLBACK('g', "call-graph", view.report.graph, "style,threshold,order,value",
		     "how to show each access's call chains, as in report", parse_graph,
		     .argument = PL_ARGUMENT_OPTIONAL),
	OPT_FLAG(0, "show-all", view.plan.all_lines, "show the lines with few or no snoops too"),
	OPT_FLAG(0, "double-cl", view.plan.double_lines, "take each pair of cache lines as one"),
	OPT_FLAG(0, "stats", view.plan.totals_only, "print only the totals"),
	OPT_FLAG(0, "full-symbols", view.full_symbols, "do not cut long names"),
	OPT_FLAG(0, "no-source", view.no_source, "leave out the source lines"),
	OPT_FLAG(0, "stdio", stdio, "ignored: the output is always text"),
	OPT_GROUP(session, pl_session_option_table),
	OPT_END()
};

static const struct pl_command_line command_line = {
	.name = "c2c report",
	.max_operands = 1,
	.options = options,
};

static int run(struct settings *settings, struct pl_session *session, struct pl_diag *diag)
{
	const struct pl_graph_options *graph = &settings->view.report.graph;
	struct pl_c2c c2c __cleanup(pl_c2c_free) = {};
	struct pl_mem_input input = {};
	PL_SCOPED_PAGER(pager);
	PL_SCOPED_OUTFILE(out);
	int err;

	settings->view.plan.chains = (struct pl_hists_plan){
		.graphs = graph->style != PL_GRAPH_NONE,
		.callers_first = graph->order == PL_ORDER_CALLER,
		.min_graph_percent = graph->min_percent,
	};
	/* The heading lists the events, and of a trace perf makes only this one. */
	settings->session.itrace = (struct pl_itrace){
		.is_set = true, .events = 1 << PL_ITRACE_MEMORY,
	};
	err = pl_session_start(session, &settings->session, diag);
	err = err ?: pl_mem_input_open(&input, session, diag);
	err = err ?: pl_c2c_build(&c2c, &input, &settings->view.plan, diag);
	if (!err && graph->is_asked && graph->style != PL_GRAPH_NONE &&
	    (input.trace || !(pl_session_sample_types(session) & PERF_SAMPLE_CALLCHAIN)))
		pl_note(diag,
			"%s: the samples have no call chains for -g to show; record with perf c2c record -g, which SPE cannot do",
			session->rec.file.path);
	if (!err)
		pl_pager_start(&pager);
	err = err ?: pl_outfile_open(&out, "-", 0, diag);
	return err ?: pl_c2c_print(&c2c, &settings->view, session, &out, diag);
}

int cmd_c2c(int argc, const char **argv)
{
	struct settings settings = {
		.session = PL_SESSION_DEFAULTS,
		.view.plan.grouping = PL_BY_IP,
		.view.coalesce = "iaddr",
	};
	struct pl_diag diag = { .stream = stderr };
	struct pl_session session = {};
	int nr_operands, status, err;

	/* The options of "record" are not ours, so it is turned away before they are read. */
	if (argc > 1 && argv[1][0] != '-') {
		err = pl_expect_report("c2c", 1, argv + 1, &diag);
		if (err)
			return pl_diag_finish(&diag, err);
	}
	nr_operands = pl_parse_options(&command_line, &settings, argc, argv, &status);
	if (nr_operands < 0) {
		pl_session_settings_free(&settings.session);
		return status;
	}
	err = pl_expect_report("c2c", nr_operands, argv, &diag);
	err = err ?: run(&settings, &session, &diag);
	return pl_session_finish(&session, &settings.session, err, &diag);
}
