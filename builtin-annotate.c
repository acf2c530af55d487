// SPDX-License-Identifier: GPL-2.0-only
#include "builtin.h"
#include "util/cli/pager.h"
#include "util/cli/session.h"
#include "util/cli/values.h"
#include "util/hist/events.h"
#include "util/output/annotate/listing.h"

struct settings {
	struct pl_session_settings session;
	struct pl_annotate_options annotate;
	const char *ignored_path;
	bool ignored;
};

static int parse_count(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	s64 count = 0;
	int err = pl_parse_integer(text, 1, INT32_MAX, &count, diag);

	*(size_t *)value = count;
	return err;
}

static int parse_percent_type(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	static const char *const types[] = {
		"local-period", "local-hits", "global-period", "global-hits",
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (!strcmp(text, types[i])) {
			*(struct pl_percent_type *)value = (struct pl_percent_type){
				.is_global = i / 2,
				.by_count = i % 2,
			};
			return 0;
		}
	}
	return pl_fail_usage(diag,
			     "'%s' is not local-period, local-hits, global-period or global-hits",
			     text);
}

static int parse_fold(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	s64 context = PL_DEFAULT_FOLD_CONTEXT;
	int err = text ? pl_parse_integer(text, 0, INT32_MAX, &context, diag) : 0;

	*(struct pl_fold_options *)value = (struct pl_fold_options){
		.is_on = !negated,
		.context = context,
	};
	return err;
}

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_STRING('s', "symbol", annotate.symbol, "symbol", "the function to show"),
	OPT_CALLBACK(0, "max-functions", annotate.max_functions, "n",
		     "show the n hottest functions (default: 10)", parse_count),
	OPT_CALLBACK(0, "percent-limit", annotate.min_percent, "percent",
		     "show the functions that have at least this share", pl_parse_percent),
	OPT_STRING('e', "event", annotate.event, "name", "the event to show (default: the first)"),
	OPT_FLAG(0, "group", annotate.group, "show the events of a group side by side"),
	OPT_ITRACE(session.itrace),
	OPT_GROUP(session, pl_session_option_table),
	OPT_STRING(0, "objdump", annotate.objdump, "path", "the GNU or LLVM objdump to run"),
	OPT_STRING('M', "disassembler-style", annotate.style, "style",
		   "passed to objdump's -M, such as intel"),
	OPT_FLAG(0, "source", annotate.source, "show source lines too (default)"),
	OPT_STRING(0, "prefix", annotate.prefix, "dir", "look for source files under this folder"),
	OPT_CALLBACK(0, "prefix-strip", annotate.prefix_strip, "n",
		     "first drop n folders from their paths", pl_parse_count),
	OPT_STRING(0, "addr2line", ignored_path, "path", "ignored: perf-lite reads lines itself"),
	OPT_FLAG('l', "print-line", annotate.summary, "list the hottest source lines first"),
	OPT_CALLBACK(0, "fold", annotate.fold, "n",
		     "leave out code more than n instructions from any sample (default: 3)",
		     parse_fold, .argument = PL_ARGUMENT_ATTACHED),
	OPT_FLAG('P', "full-paths", annotate.full_paths, "print source files' folders too"),
	OPT_FLAG('n', "show-nr-samples", annotate.show_samples, "print samples in place of shares"),
	OPT_FLAG(0, "show-total-period", annotate.show_period, "print periods in place of shares"),
	OPT_CALLBACK(0, "percent-type", annotate.percent, "type",
		     "local-period (default), local-hits, global-period or global-hits",
		     parse_percent_type),
	OPT_FLAG(0, "skip-missing", ignored, "ignored: it always goes on to the next function"),
	OPT_FLAG(0, "stdio", ignored, "ignored: the output is always text"),
	OPT_FLAG(0, "stdio2", annotate.is_brief, "print the shorter layout of perf's browser"),
	OPT_CALLBACK(0, "stdio-color", annotate.colour, "when", "always, never or auto (default)",
		     pl_parse_colour, .argument = PL_ARGUMENT_OPTIONAL),
	OPT_END()
};

static const struct pl_command_line command_line = {
	.name = "annotate",
	.operands = "[SYMBOL]",
	.max_operands = 1,
	.options = options,
};

static int run(struct settings *settings, struct pl_session *session, struct pl_diag *diag)
{
	const struct pl_annotate_options *annotate = &settings->annotate;
	struct pl_profile_options wanted = {
		.events = { .name = annotate->group ? NULL : annotate->event, .joins_cores = true },
	};
	PL_SCOPED_PAGER(pager);
	PL_SCOPED_OUTFILE(out);
	PL_SCOPED_PROFILE(profile);
	PL_SCOPED_ANNOTATION(annotation);
	int err;

	if (annotate->prefix_strip && !annotate->prefix)
		return pl_fail_usage(diag, "--prefix-strip needs --prefix");
	if (settings->session.filter.narrowing.lang && (annotate->group || annotate->is_brief))
		return pl_fail_usage(diag,
				     "--lang shows the source alone, for one event; leave out --%s",
				     annotate->group ? "group" : "stdio2");
	settings->session.options.signatures = PL_SIGNATURES_AS_ALIASES;
	pl_event_default_itrace(&settings->session.itrace, annotate->event);
	pl_hold_warnings(diag, &settings->session.warnings);
	err = pl_session_start(session, &settings->session, diag);
	err = err ?: pl_profile_build(&profile, session, &wanted, diag);
	if (err)
		return err;
	err = pl_annotation_build(&annotation, &profile, annotate, diag);
	/* Damage may be why a function is missing. */
	if (err)
		return pl_recording_check(&session->rec, diag) ?: err;
	pl_session_begin_output(session, &settings->session, &pager, diag);
	return pl_outfile_open(&out, "-", 0, diag) ?: pl_annotation_print(&annotation, &out, diag);
}

int cmd_annotate(int argc, const char **argv)
{
	struct settings settings = {
		PL_SESSION_DEFAULTS,
		{ .min_percent = -1, .source = true, .colour = pl_terminal_has_colour() },
	};
	struct pl_session session = {};
	struct pl_diag diag = { .stream = stderr };
	int status, nr = pl_parse_options(&command_line, &settings, argc, argv, &status);

	if (nr < 0) {
		pl_session_settings_free(&settings.session);
		return status;
	}
	if (nr)
		settings.annotate.symbol = argv[0];
	return pl_session_finish(&session, &settings.session, run(&settings, &session, &diag),
				 &diag);
}
