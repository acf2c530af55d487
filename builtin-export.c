// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "builtin.h"
#include "util/attach/inputs.h"
#include "util/cli/baseline.h"
#include "util/hist/events.h"
#include "util/output/export/export.h"

struct settings {
	struct pl_session_settings session;
	struct pl_export_options export;
	const char *format, *output, *old_path;
};

static int parse_value(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	if (!text || (strcmp(text, "period") && strcmp(text, "count")))
		return pl_fail_usage(diag, "choose period or count");
	*(bool *)value = !strcmp(text, "count");
	return 0;
}

static int parse_roots(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	return pl_export_roots_parse(value, text, diag);
}

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_STRING(0, "format", format, "format",
		   "folded, flamegraph, pprof or firefox (default: by the extension)"),
	OPT_STRING('o', "output", output, "file", "output file name, or - (default)"),
	OPT_STRING('e', "event", export.event, "name", "only this event's samples"),
	OPT_ITRACE(session.itrace),
	OPT_CALLBACK(0, "value", export.by_count, "value",
		     "what a sample weighs: period (default) or count", parse_value),
	OPT_STRING(0, "title", export.title, "text", "the title of a flame graph or a timeline"),
	OPT_CALLBACK(0, "roots", export.roots, "kind",
		     "group the stacks by comm (default), process or thread", parse_roots),
	OPT_STRING(0, "diff", old_path, "file", "compare with this older recording"),
	OPT_GROUP(session, pl_session_option_table),
	OPT_GROUP(session, pl_chain_option_table),
	OPT_END()
};

static const struct pl_command_line command_line = { .name = "export", .options = options };

static int check_options(const struct settings *settings, const struct pl_export_format *format,
			 struct pl_diag *diag)
{
	const char *roots = settings->export.roots;

	if (format->is_binary && !strcmp(settings->output, "-") && isatty(STDOUT_FILENO))
		return pl_fail_refused(diag, "%s is not for a terminal; name a file with -o",
				       format->name);
	if (settings->old_path && !format->is_tree)
		return pl_fail_usage(diag,
				     "--diff is for flame graphs and folded stacks; pprof compares two exports with its -diff_base");
	if (roots && !format->is_tree)
		return pl_fail_usage(diag,
				     "--roots is for flame graphs and folded stacks; %s keeps each sample's thread anyway",
				     format->name);
	if (settings->old_path && roots && strcmp(roots, "comm"))
		return pl_fail_usage(diag,
				     "two runs have different pids, so --diff can only have the roots comm");
	return 0;
}

static void adapt_session(struct settings *settings, const struct pl_export_format *format)
{
	struct pl_session_settings *session = &settings->session;
	/* Narrowing has to see each inlined function as a frame of its own. */
	bool finds_inlines = format->finds_inlines && !pl_narrows(&session->filter.narrowing);

	settings->export.inlines = session->options.inlines && finds_inlines;
	session->options.inlines &= !finds_inlines;
	session->options.merge_tiers |= !!settings->old_path;
	/* A timeline shows the waits beside the other samples, and not in their place. */
	if (format->write_timeline) {
		settings->export.with_waits = session->off_cpu;
		session->off_cpu = false;
	}
	if (settings->export.event || !format->holds_all_events)
		pl_event_default_itrace(&session->itrace, settings->export.event);
}

static int load_old(struct settings *settings, const struct pl_profile_options *wanted,
		    struct pl_baseline *old, struct pl_diag *diag)
{
	int err = pl_baseline_load(old, &settings->session, settings->old_path, wanted, diag);

	settings->export.old = &old->profile;
	err = err ?: pl_session_check_names(&old->session, &settings->session, diag);
	return err ?: pl_spare_inputs(&old->session.timeline, settings->output, diag);
}

static int write_profile(const struct settings *settings, const struct pl_export_format *format,
			 const struct pl_profile_options *wanted, struct pl_session *session,
			 struct pl_outfile *out, struct pl_diag *diag)
{
	PL_SCOPED_PROFILE(profile);
	int err = pl_profile_build(&profile, session, wanted, diag);

	if (err)
		return err;
	pl_session_warn(session, diag);
	return format->write(&profile, &settings->export, out, diag);
}

static int run(struct settings *settings, const struct pl_export_format *format,
	       struct pl_session *session, struct pl_diag *diag)
{
	struct pl_profile_options wanted = {};
	PL_SCOPED_BASELINE(old);
	PL_SCOPED_OUTFILE(out);
	int err = check_options(settings, format, diag);

	adapt_session(settings, format);
	if (!err && !format->write_timeline)
		err = pl_export_choose_profile(&wanted, format, &settings->export, diag);
	if (!err && settings->old_path)
		err = load_old(settings, &wanted, &old, diag);
	err = err ?: pl_session_start(session, &settings->session, diag);
	if (err)
		return err;
	settings->export.title = settings->export.title ?: pl_basename(session->rec.file.path);
	err = pl_spare_inputs(&session->timeline, settings->output, diag);
	err = err ?: pl_outfile_open(&out, settings->output, PL_USUAL_MODE, diag);
	/* What precedes the damage in a recording may be printed, but must not replace a file. */
	if (!err && !out.direct)
		err = pl_recording_check(&session->rec, diag);
	if (err)
		return err;
	if (format->write_timeline)
		err = format->write_timeline(session, &settings->export, &out, diag);
	else
		err = write_profile(settings, format, &wanted, session, &out, diag);
	return err ?: pl_outfile_commit(&out, diag);
}

int cmd_export(int argc, const char **argv)
{
	struct settings settings = { .session = PL_SESSION_DEFAULTS };
	const struct pl_export_format *format;
	struct pl_session session = {};
	struct pl_diag diag = { .stream = stderr };
	int status, err;

	if (pl_parse_options(&command_line, &settings, argc, argv, &status) < 0) {
		pl_session_settings_free(&settings.session);
		return status;
	}
	settings.output = settings.output ?: "-";
	err = pl_export_format_find(settings.format, settings.output, &format, &diag);
	err = err ?: run(&settings, format, &session, &diag);
	return pl_session_finish(&session, &settings.session, err, &diag);
}
