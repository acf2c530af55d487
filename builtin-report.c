// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "builtin.h"
#include "util/cli/browser.h"
#include "util/cli/dump.h"
#include "util/cli/pager.h"
#include "util/cli/session.h"
#include "util/cli/values.h"
#include "util/output/percent.h"
#include "util/output/report/json.h"
#include "util/output/report/report.h"

struct settings {
	struct pl_session_settings session;
	struct pl_report_options report;
	struct pl_dump_options dump;
	struct pl_interface_options interface;
	bool inverted, json;
};

static int parse_sort(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	struct pl_report_options *report = value;

	report->sort_text = text;
	return pl_sort_order_parse(&report->sort, text, diag);
}

static int parse_graph(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	if (negated)
		text = "none";
	return pl_graph_options_parse(value, text ?: "graph,0.5,caller", diag);
}

/* As in perf, it is the call graphs' threshold too. */
static int parse_limit(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	struct pl_report_options *report = value;
	int err = pl_percent_parse(&report->min_percent, text, strlen(text), diag);

	report->graph.min_percent = report->min_percent;
	return err;
}

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_GROUP(session, pl_session_option_table),
	OPT_CALLBACK('s', "sort", report, "key,...",
		     "what tells rows apart, such as tgid or srcline (default: comm,dso,symbol)",
		     parse_sort),
	OPT_FLAG(0, "children", report.children,
		 "count callees' samples for their callers (default)"),
	OPT_CALLBACK('g', "call-graph", report.graph, "style,threshold,order,value",
		     "graph, flat, folded or none; caller or callee; percent, period or count",
		     parse_graph, .argument = PL_ARGUMENT_OPTIONAL),
	OPT_FLAG('G', "inverted", inverted, "the same as -g caller"),
	OPT_STRING(0, "callers", report.neighbours_of[PL_CALLERS], "function",
		   "show the functions that call this one"),
	OPT_STRING(0, "callees", report.neighbours_of[PL_CALLEES], "function",
		   "show the functions that this one calls"),
	OPT_GROUP(session, pl_chain_option_table),
	OPT_ITRACE(session.itrace),
	OPT_FLAG(0, "mem-mode", report.mem_mode, "weigh samples by latency, and show their data"),
	OPT_FLAG('n', "show-nr-samples", report.show_samples, "add a column with the samples"),
	OPT_FLAG(0, "show-total-period", report.show_period, "add a column with their periods"),
	OPT_CALLBACK(0, "percent-limit", report, "percent", "leave out rows and branches below this",
		     parse_limit),
	OPT_CALLBACK('t', "field-separator", report.separator, "separator",
		     "put this between the columns", pl_parse_separator),
	OPT_FLAG(0, "full-source-path", report.full_source_path, "print source files' folders too"),
	OPT_FLAG(0, "json", json, "print JSON in place of the tables"),
	OPT_GROUP(interface, pl_interface_option_table),
	OPT_CALLBACK(0, "stdio-color", report.colour, "when", "always, never or auto (default)",
		     pl_parse_colour, .argument = PL_ARGUMENT_OPTIONAL),
	OPT_GROUP(dump, pl_dump_options),
	OPT_END()
};

static const struct pl_command_line command_line = {
	.name = "report",
	.options = options,
};

static int run(struct settings *settings, struct pl_session *session, struct pl_diag *diag)
{
	bool is_for_person = isatty(STDERR_FILENO);
	PL_SCOPED_PAGER(pager);
	PL_SCOPED_OUTFILE(out);
	PL_SCOPED_REPORT(report);
	PL_SCOPED_BUFFER(banner);
	int err = pl_input_open(&settings->session.input, &session->rec, diag);

	if (!err && pl_dump_is_asked(&settings->dump)) {
		pl_pager_start(&pager);
		return pl_dump_run(&settings->dump, &session->rec, diag);
	}
	settings->report.quiet = diag->quiet;
	if (settings->inverted)
		settings->report.graph.order = PL_ORDER_CALLER;
	pl_hold_warnings(diag, &settings->session.warnings);
	err = err ?: pl_choose_browser(&settings->interface, &settings->session, &settings->report,
				       settings->json || settings->dump.header, diag);
	if (err > 0)
		return pl_run_browser(session, &settings->session, &settings->report, diag);
	err = err ?: pl_session_start(session, &settings->session, diag);
	err = err ?: pl_report_build(&report, session, &settings->report, diag);
	err = err ?: pl_dump_put_banner(&settings->dump, &session->rec, &banner, diag);
	if (err)
		return err;
	pl_session_begin_output(session, &settings->session, &pager, diag);
	err = pl_outfile_open(&out, "-", 0, diag);
	if (!err && settings->json)
		return pl_report_print_json(&report, &settings->session.warnings, &out, diag);
	/* The tip at the end of a long report would come too late for a person. */
	if (is_for_person && !pl_profile_is_in_lang(&report.profile) &&
	    pl_session_has_jit_code(session))
		pl_note(diag, "tip: " PL_LANG_TIP);
	err = err ?: pl_outfile_flush(&out, &banner, diag);
	return err ?: pl_report_print(&report, &out, diag);
}

int cmd_report(int argc, const char **argv)
{
	struct settings settings = { .session = PL_SESSION_DEFAULTS, .report = PL_REPORT_DEFAULTS };
	struct pl_session session = {};
	struct pl_diag diag = {};
	int status;

	settings.report.colour = pl_terminal_has_colour();
	if (pl_parse_options(&command_line, &settings, argc, argv, &status) < 0) {
		pl_session_settings_free(&settings.session);
		return status;
	}
	return pl_session_finish(&session, &settings.session, run(&settings, &session, &diag),
				 &diag);
}
