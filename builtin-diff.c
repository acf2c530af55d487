// SPDX-License-Identifier: GPL-2.0-only
#include "builtin.h"
#include "util/cli/baseline.h"
#include "util/cli/values.h"
#include "util/output/diff/json.h"
#include "util/output/diff/order.h"
#include "util/output/diff/table.h"
#include "util/output/diff/verdict.h"
#include "util/output/percent.h"
#include "util/output/report/options.h"

#define DEFAULT_KEYS "dso,symbol"

struct settings {
	struct pl_session_settings session;
	struct pl_diff_options diff;
	const char *old_path, *sort, *event;
	double fail_over;	/* or negative */
	bool json, full_source_path;
};

static int parse_compute(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	return pl_compute_parse(value, text, diag);
}

static int parse_order(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	s64 column = 0;
	int err = pl_parse_integer(text, 0, 1, &column, diag);

	*(enum pl_diff_order *)value = column ? PL_BY_COMPUTED : PL_BY_BASELINE;
	return err;
}

/* A function can become more than twice as slow, so this is no share. */
static int parse_growth(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || end[*end == '%'] || !(percent >= 0))
		return pl_fail_usage(diag, "'%s' is not a percentage such as 10", text);
	*(double *)value = percent;
	return 0;
}

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_CALLBACK(0, "fail-over", fail_over, "percent",
		     "fail if something is significantly slower, by more than this", parse_growth),
	OPT_FLAG(0, "json", json, "print JSON in place of the table"),
	OPT_STRING('s', "sort", sort, "key,...", "the keys of a row (default: " DEFAULT_KEYS ")"),
	OPT_STRING('e', "event", event, "name", "compare only this event"),
	OPT_CALLBACK('c', "compute", diff, "how",
		     "delta, delta-abs, ratio or wdiff:OLD,NEW; also orders the rows",
		     parse_compute),
	OPT_CALLBACK('o', "order", diff.order, "n",
		     "order the rows by the baseline (0) or by what is computed (1)", parse_order),
	OPT_FLAG('b', "baseline-only", diff.baseline_only, "show only the rows that OLD has"),
	OPT_FLAG('p', "period", diff.show_period, "add columns with the periods"),
	OPT_CALLBACK(0, "percent-limit", diff.min_percent, "percent",
		     "leave out rows below this share, unless they changed", pl_parse_percent),
	OPT_CALLBACK('t', "field-separator", diff.separator, "separator",
		     "put this between the columns", pl_parse_separator),
	OPT_FLAG(0, "full-source-path", full_source_path, "print the whole paths of source files"),
	OPT_CALLBACK(0, "stdio-color", diff.colour, "when", "always, never or auto (default)",
		     pl_parse_colour, .argument = PL_ARGUMENT_OPTIONAL),
	OPT_FLAG('f', "force", session.input.force, "read files that belong to another user"),
	OPT_FLAG('q', "quiet", session.input.quiet, "print no headings and no progress"),
	OPT_COUNT('v', "verbose", session.input.verbose, "say more about what is found and used"),
	OPT_CALLBACK('C', "comms", session.filter.comms, "comm,...", "only threads of these names",
		     pl_parse_names),
	OPT_CALLBACK(0, "cpu", session.filter.cpus, "cpu,...", "only these CPUs", pl_parse_ranges),
	OPT_GROUP(session, pl_sample_option_table),
	OPT_END()
};

static const struct pl_command_line command_line = {
	.name = "diff",
	.operands = "[[OLD] NEW]",
	.max_operands = 2,
	.options = options,
};

static int choose_profile(const struct settings *settings, struct pl_profile_options *wanted,
			  struct pl_diag *diag)
{
	const char *keys = settings->session.filter.narrowing.lang ? PL_LANG_SORT_KEYS :
								     DEFAULT_KEYS;

	*wanted = (struct pl_profile_options){
		.key_options.full_source_path = settings->full_source_path,
		.sharing = PL_SHARE_FUNCTION | PL_SHARE_ALL_PROCESSES,
		.events = { .name = settings->event, .joins_cores = true },
	};
	return pl_sort_order_choose(&wanted->sort, keys, settings->sort, diag);
}

static int print(struct settings *settings, const struct pl_diff *diff, struct pl_session *session,
		 struct pl_diag *diag)
{
	PL_SCOPED_PAGER(pager);
	PL_SCOPED_OUTFILE(out);
	int err;

	pl_session_begin_output(session, &settings->session, &pager, diag);
	err = pl_outfile_open(&out, "-", 0, diag);
	if (err)
		return err;
	if (settings->json)
		return pl_diff_print_json(diff, &settings->session.warnings, &out, diag);
	return pl_diff_print(diff, &settings->diff, &out, diag);
}

static int run(struct settings *settings, struct pl_session *session, struct pl_diag *diag)
{
	struct pl_profile_options wanted;
	PL_SCOPED_BASELINE(old);
	PL_SCOPED_PROFILE(profile);
	PL_SCOPED_DIFF(diff);
	int err = choose_profile(settings, &wanted, diag), verdict;

	settings->diff.quiet = settings->session.input.quiet;
	settings->session.options.merge_tiers = true;
	pl_event_default_itrace(&settings->session.itrace, settings->event);
	pl_hold_warnings(diag, &settings->session.warnings);
	err = err ?: pl_baseline_load(&old, &settings->session, settings->old_path, &wanted, diag);
	err = err ?: pl_session_start(session, &settings->session, diag);
	err = err ?: pl_profile_build(&profile, session, &wanted, diag);
	err = err ?: pl_profile_check_samples(&profile, diag);
	err = err ?: pl_recording_check(&session->rec, diag);
	err = err ?: pl_diff_build(&diff, &old.profile, &profile, diag);
	err = err ?: pl_diff_order_rows(&diff, &settings->diff);
	err = err ?: print(settings, &diff, session, diag);
	/* The limits hold even if the reader has left before the end of the table. */
	if (err && err != -EPIPE)
		return err;
	verdict = pl_session_check_names(&old.session, &settings->session, diag);
	if (!verdict && settings->fail_over >= 0)
		verdict = pl_diff_check(&diff, settings->fail_over, diag);
	return verdict ?: err;
}

int cmd_diff(int argc, const char **argv)
{
	struct settings settings = {
		.session = PL_SESSION_DEFAULTS,
		.diff.colour = pl_terminal_has_colour(),
		.old_path = "perf.data.old",
		.fail_over = -1,
	};
	struct pl_session session = {};
	struct pl_diag diag = { .stream = stderr };
	int status, nr = pl_parse_options(&command_line, &settings, argc, argv, &status);

	if (nr < 0) {
		pl_session_settings_free(&settings.session);
		return status;
	}
	settings.session.input.path = nr ? argv[nr - 1] : "perf.data";
	if (nr == 2)
		settings.old_path = argv[0];
	return pl_session_finish(&session, &settings.session, run(&settings, &session, &diag),
				 &diag);
}
