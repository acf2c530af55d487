// SPDX-License-Identifier: GPL-2.0-only
#include "builtin.h"
#include "util/attach/inputs.h"
#include "util/cli/session.h"
#include "util/output/convert/json.h"

struct settings {
	struct pl_session_settings session;
	const char *output;
};

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_STRING(0, "to-json", output, "file", "the JSON file, or - for standard output"),
	OPT_GROUP(session, pl_session_option_table),
	OPT_GROUP(session, pl_chain_option_table),
	OPT_ITRACE(session.itrace),
	OPT_END()
};

static const struct pl_command_line command_line = {
	.name = "data convert",
	.max_operands = 1,
	.options = options,
};

static int check_output(const struct settings *settings, struct pl_diag *diag)
{
	struct stat info;

	if (!settings->output)
		return pl_fail_usage(diag, "name the output with --to-json");
	if (settings->session.input.force || !strcmp(settings->output, "-") ||
	    lstat(settings->output, &info) || !S_ISREG(info.st_mode))
		return 0;
	return pl_fail_refused(diag, "%s: the file exists; give --force to replace it",
			       settings->output);
}

static int convert(struct settings *settings, struct pl_session *session, struct pl_diag *diag)
{
	struct pl_converted converted;
	PL_SCOPED_OUTFILE(out);
	int err = check_output(settings, diag);

	err = err ?: pl_session_start(session, &settings->session, diag);
	err = err ?: pl_spare_inputs(&session->timeline, settings->output, diag);
	err = err ?: pl_outfile_open(&out, settings->output, PL_USUAL_MODE, diag);
	/* What precedes the damage in a recording may be printed, but must not replace a file. */
	if (!err && !out.direct)
		err = pl_recording_check(&session->rec, diag);
	err = err ?: pl_convert_to_json(session, &out, &converted, diag);
	err = err ?: pl_outfile_commit(&out, diag);
	if (!err && !out.direct)
		pl_note(diag, "wrote %" PRIu64 " sample%s to %s (%.3f MB)", converted.nr_samples,
			pl_plural(converted.nr_samples), settings->output,
			(double)converted.nr_bytes / (1 << 20));
	return err;
}

int cmd_data(int argc, const char **argv)
{
	struct settings settings = { .session = PL_SESSION_DEFAULTS };
	struct pl_diag diag = { .stream = stderr };
	struct pl_session session = {};
	int nr_operands, status, err;

	nr_operands = pl_parse_options(&command_line, &settings, argc, argv, &status);
	if (nr_operands < 0) {
		pl_session_settings_free(&settings.session);
		return status;
	}
	if (nr_operands && !strcmp(argv[0], "convert"))
		err = convert(&settings, &session, &diag);
	else
		err = pl_fail_usage(&diag,
				    "give the word 'convert' after 'data'; see 'perf-lite data -h'");
	return pl_session_finish(&session, &settings.session, err, &diag);
}
