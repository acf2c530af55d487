// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "builtin.h"
#include "util/cli/browser.h"
#include "util/cli/dump.h"
#include "util/cli/pager.h"
#include "util/cli/report-options.h"
#include "util/cli/session.h"
#include "util/output/percent.h"
#include "util/output/report/blocks.h"
#include "util/output/report/json.h"
#include "util/output/report/report.h"
#include "util/output/report/threads.h"
#include "util/profile/cgroups.h"

struct settings {
	struct pl_session_settings session;
	struct pl_report_options report;
	struct pl_dump_options dump;
	struct pl_interface_options interface;
	bool inverted, json;
	const char *ignored_path;
};

/* What the scan gathers from records that the timeline has no use for. */
struct notes {
	struct pl_recording *rec;
	struct pl_cgroups cgroups;
	bool wants_counts;
	struct pl_thread_counts counts;
};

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
	OPT_GROUP(report, pl_report_option_table),
	OPT_FLAG('G', "inverted", inverted, "the same as -g caller"),
	OPT_CALLBACK(0, "percent-limit", report, "percent", "leave out rows and branches below this",
		     parse_limit),
	OPT_GROUP(session, pl_chain_option_table),
	OPT_ITRACE(session.itrace),
	OPT_FLAG(0, "demangle-kernel", session.options.demangle_kernel,
		 "demangle the kernel's symbols too"),
	OPT_STRING(0, "addr2line", ignored_path, "path", "ignored: perf-lite reads lines itself"),
	OPT_FLAG(0, "json", json, "print JSON in place of the tables"),
	OPT_GROUP(interface, pl_interface_option_table),
	OPT_GROUP(dump, pl_dump_options),
	OPT_END()
};

static const struct pl_command_line command_line = {
	.name = "report",
	.operands = "[SYMBOL-FILTER]",
	.max_operands = 1,
	.options = options,
};

static int take_note(void *context, const struct pl_record *record, struct pl_diag *diag)
{
	struct notes *notes = context;
	int err = pl_cgroups_note(&notes->cgroups, notes->rec, record, diag);

	if (!err && notes->wants_counts)
		err = pl_thread_counts_note(&notes->counts, notes->rec, record, diag);
	return err;
}

static int print_threads(const struct pl_report *report, const struct notes *notes,
			 struct pl_outfile *out, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(text);

	pl_put_thread_counts(&text, &notes->counts, report->profile.session,
			     !strcmp(report->options->threads_style ?: "", "raw"));
	return pl_outfile_flush(out, &text, diag);
}

static int check_options(const struct settings *settings, struct pl_diag *diag)
{
	if (!settings->report.skips_empty && pl_dump_is_asked(&settings->dump))
		return pl_fail_usage(diag, "--no-skip-empty is only for the tables");
	return pl_report_options_check(&settings->report, settings->json,
				       settings->session.filter.narrowing.lang, diag);
}

static int show_blocks(struct settings *settings, struct pl_session *session, struct pl_diag *diag)
{
	PL_SCOPED_PAGER(pager);
	PL_SCOPED_OUTFILE(out);
	PL_SCOPED_BLOCKS(blocks);
	PL_SCOPED_BUFFER(banner);
	int err = pl_blocks_build(&blocks, session, diag);

	err = err ?: pl_dump_put_banner(&settings->dump, &session->rec, &banner, diag);
	if (err)
		return err;
	pl_session_begin_output(session, &settings->session, &pager, diag);
	err = pl_outfile_open(&out, "-", 0, diag);
	err = err ?: pl_outfile_flush(&out, &banner, diag);
	return err ?: pl_report_print_blocks(&blocks, &settings->report, &out, diag);
}

static int run(struct settings *settings, struct pl_session *session, const struct notes *notes,
	       struct pl_diag *diag)
{
	bool is_for_person = isatty(STDERR_FILENO);
	PL_SCOPED_PAGER(pager);
	PL_SCOPED_OUTFILE(out);
	PL_SCOPED_REPORT(report);
	PL_SCOPED_BUFFER(banner);
	int err = pl_input_open(&settings->session.input, &session->rec, diag);

	err = err ?: check_options(settings, diag);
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
	if (!err && settings->report.total_cycles)
		return show_blocks(settings, session, diag);
	if (!err && notes->wants_counts)
		err = pl_thread_counts_check(&notes->counts, session, diag);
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
	    !report.profile.options.branches && pl_session_has_jit_code(session))
		pl_note(diag, "tip: " PL_LANG_TIP);
	err = err ?: pl_outfile_flush(&out, &banner, diag);
	err = err ?: pl_report_print(&report, &out, diag);
	return err || !notes->wants_counts ? err : print_threads(&report, notes, &out, diag);
}

int cmd_report(int argc, const char **argv)
{
	struct settings settings = { .session = PL_SESSION_DEFAULTS, .report = PL_REPORT_DEFAULTS };
	struct pl_session session = {};
	struct notes notes = { .rec = &session.rec };
	struct pl_diag diag = {};
	int status, nr_operands;

	settings.report.colour = pl_terminal_has_colour();
	nr_operands = pl_parse_options(&command_line, &settings, argc, argv, &status);
	if (nr_operands < 0) {
		pl_session_settings_free(&settings.session);
	} else {
		if (nr_operands)
			settings.report.symbol_part = argv[0];
		settings.report.cgroups = &notes.cgroups;
		settings.session.options.visit = take_note;
		settings.session.options.context = &notes;
		notes.wants_counts = settings.report.shows_threads;
		status = pl_session_finish(&session, &settings.session,
					   run(&settings, &session, &notes, &diag), &diag);
	}
	pl_report_options_free(&settings.report);
	pl_cgroups_free(&notes.cgroups);
	pl_thread_counts_free(&notes.counts);
	return status;
}
