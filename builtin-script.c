// SPDX-License-Identifier: GPL-2.0-only
#include "builtin.h"
#include "util/cli/dump.h"
#include "util/cli/pager.h"
#include "util/cli/session.h"
#include "util/output/script/script.h"

struct settings {
	struct pl_session_settings session;
	struct pl_script_options script;
	struct pl_dump_options header;
};

static int parse_fields(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	return pl_fields_parse(value, text, diag);
}

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_GROUP(session, pl_session_option_table),
	OPT_CALLBACK('F', "fields", script.fields, "field,...",
		     "what to print; +field and -field change the default", parse_fields),
	OPT_FLAG(0, "ns", script.nanoseconds, "print times in nanoseconds"),
	OPT_FLAG('G', "hide-call-graph", script.hide_chains, "print no call chains"),
	OPT_GROUP(session, pl_chain_option_table),
	OPT_ITRACE(session.itrace),
	OPT_FLAG(0, "full-source-path", script.full_source_path, "print source files' folders too"),
	OPT_FLAG(0, "show-mmap-events", script.show_mmaps, "print mappings too"),
	OPT_FLAG(0, "show-task-events", script.show_tasks, "print forks, exits and new names too"),
	OPT_FLAG(0, "show-switch-events", script.show_switches, "print context switches too"),
	OPT_FLAG(0, "show-lost-events", script.show_lost, "print where records were lost"),
	OPT_FLAG(0, "header", header.header, "print the header first"),
	OPT_FLAG(0, "header-only", header.header_only, "print the header and nothing else"),
	OPT_FLAG('I', "show-info", header.full_header,
		 "with the header, print topology and caches too"),
	OPT_END()
};

static const struct pl_command_line command_line = {
	.name = "script",
	.options = options,
};

static int run(struct settings *settings, struct pl_session *session, struct pl_diag *diag)
{
	PL_SCOPED_PAGER(pager);
	PL_SCOPED_OUTFILE(out);
	PL_SCOPED_BUFFER(header);
	int err;

	if (settings->header.header_only)
		return pl_input_open(&settings->session.input, &session->rec, diag) ?:
		       pl_dump_run(&settings->header, &session->rec, diag);
	err = pl_session_start(session, &settings->session, diag);
	if (!err && settings->header.header)
		err = pl_header_print(&session->rec.header, &session->rec.file,
				      settings->header.full_header, &header, diag);
	if (err)
		return err;
	pl_pager_start(&pager);
	return pl_outfile_open(&out, "-", 0, diag) ?: pl_outfile_flush(&out, &header, diag) ?:
	       pl_script_run(session, &settings->script, &out, diag);
}

int cmd_script(int argc, const char **argv)
{
	struct settings settings = { PL_SESSION_DEFAULTS };
	struct pl_session session = {};
	struct pl_diag diag = {};
	int status;

	if (pl_parse_options(&command_line, &settings, argc, argv, &status) < 0) {
		pl_session_settings_free(&settings.session);
		return status;
	}
	return pl_session_finish(&session, &settings.session, run(&settings, &session, &diag),
				 &diag);
}
