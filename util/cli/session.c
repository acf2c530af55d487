// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <unistd.h>

#include "util/cli/session.h"
#include "util/cli/values.h"
#include "util/profile/live.h"
#include "util/profile/off-cpu.h"
#include "util/profile/time-filter.h"
#include "util/profile/trace-source.h"

#define PL_SETTINGS struct pl_session_settings

const struct pl_option pl_session_option_table[] = {
	OPT_GROUP(input, pl_input_options),
	OPT_CALLBACK('c', "comms", filter.comms, "comm,...", "only threads of these names",
		     pl_parse_names),
	OPT_CALLBACK('C', "cpu", filter.cpus, "cpu,...", "only these CPUs", pl_parse_ranges),
	{ .kind = PL_OPTION_GROUP, .group = pl_sample_option_table },
	OPT_END()
};

const struct pl_option pl_sample_option_table[] = {
	OPT_CALLBACK(0, "pid", filter.pids, "pid,...", "only these processes", pl_parse_ranges),
	OPT_CALLBACK(0, "tid", filter.tids, "tid,...", "only these threads", pl_parse_ranges),
	OPT_CALLBACK('d', "dsos", filter.dsos, "dso,...", "only code in these shared objects",
		     pl_parse_names),
	OPT_CALLBACK('S', "symbols", filter.symbols, "symbol,...", "only these functions",
		     pl_parse_names),
	OPT_STRING(0, "time", filter.time_text, "start,stop",
		   "only this span: seconds, offsets such as +2s,+4s, or a slice such as 10%/2"),
	OPT_FLAG(0, "lang", filter.narrowing.lang,
		 "charge each sample to a function in the program's own language"),
	OPT_CALLBACK(0, "focus", filter.narrowing.focus, "pattern",
		     "only samples with a matching function on their stack", pl_parse_pattern),
	OPT_CALLBACK(0, "ignore", filter.narrowing.ignore, "pattern",
		     "no samples with a matching function on their stack", pl_parse_pattern),
	OPT_CALLBACK(0, "hide", filter.narrowing.hide, "pattern",
		     "take the matching functions off every stack", pl_parse_pattern),
	OPT_CALLBACK(0, "max-unnamed", max_unnamed, "percent",
		     "fail if more of the samples than this are poorly named", pl_parse_percent),
	OPT_FLAG(0, "merge-tiers", options.merge_tiers,
		 "take all compilations of a JIT function as one"),
	OPT_FLAG(0, "demangle", options.demangle, "demangle C++, Rust and JVM names (default)"),
	OPT_STRING(0, "kallsyms", options.kallsyms, "file", "kernel symbols, as in /proc/kallsyms"),
	OPT_STRING('k', "vmlinux", options.vmlinux, "file", "the kernel's image"),
	OPT_GROUP(jit, pl_jit_option_table),
	OPT_END()
};

const struct pl_option pl_chain_option_table[] = {
	OPT_CALLBACK(0, "max-stack", options.max_stack, "n", "cut call chains after n frames",
		     pl_parse_count),
	OPT_FLAG(0, "off-cpu", off_cpu, "weigh stacks by the time for which they waited"),
	OPT_FLAG(0, "inline", options.inlines,
		 "show inlined functions in DWARF call chains (default)"),
	OPT_END()
};

/* Said at once: the file is read late or never, and a warning would follow all the output. */
static int check_named_file(const char *path, struct pl_diag *diag)
{
	return path && access(path, R_OK) ? pl_fail_errno(diag, path, "open") : 0;
}

/*
 * A reader that leaves must not end us before the warnings are out. Ignoring the signal would do
 * that too, but the programs that we start would inherit it.
 */
static void survive_sigpipe(int number)
{
}

static void swap_sigpipe_handler(sighandler_t old, sighandler_t new)
{
	struct sigaction action;

	if (!sigaction(SIGPIPE, NULL, &action) && action.sa_handler == old)
		signal(SIGPIPE, new);
}

static int load(struct pl_session *session, struct pl_session_settings *settings,
		struct pl_diag *diag)
{
	int err;

	if (session->rec.stream) {
		/* A live session takes the warnings over, and gives each as it comes. */
		pl_release_warnings(&settings->warnings);
		return pl_session_load_live(session, &settings->options, diag);
	}
	err = pl_session_load(session, &settings->options, diag);
	if (!err && settings->off_cpu)
		return pl_session_add_off_cpu(session, diag);
	return err ?: pl_session_add_trace(session, &settings->itrace, diag);
}

int pl_session_start(struct pl_session *session, struct pl_session_settings *settings,
		     struct pl_diag *diag)
{
	struct pl_session_options *options = &settings->options;
	int err = 0;

	/* A span that is relative to the whole recording has to wait for its end. */
	if (pl_time_is_relative(settings->filter.time_text))
		settings->input.may_be_live = false;
	if (!session->rec.file.path)
		err = pl_input_open(&settings->input, &session->rec, diag);
	options->jit = pl_jit_settings_options(&settings->jit);
	options->filter = &settings->filter;
	options->infer_inlined |= settings->filter.narrowing.lang && options->inlines;
	if (diag->verbose)
		options->signatures = PL_SIGNATURES_AS_NAMES;
	else if (settings->filter.symbols.nr)
		options->signatures = PL_SIGNATURES_AS_ALIASES;
	/* The kernel's image is also sought under --symfs. */
	if (!err && !options->jit->symfs)
		err = check_named_file(options->vmlinux, diag);
	err = err ?: check_named_file(options->kallsyms, diag);
	err = err ?: load(session, settings, diag);
	swap_sigpipe_handler(SIG_DFL, survive_sigpipe);
	return err ?: pl_session_bind_filter(session, diag);
}

void pl_session_begin_output(struct pl_session *session, struct pl_session_settings *settings,
			     struct pl_pager *pager, struct pl_diag *diag)
{
	pl_session_warn(session, diag);
	pl_pager_start(pager);
	pl_release_warnings(&settings->warnings);
}

int pl_session_check_names(const struct pl_session *session,
			   const struct pl_session_settings *settings, struct pl_diag *diag)
{
	double percent = pl_tally_unnamed_percent(&session->tally);

	if (percent <= settings->max_unnamed)
		return 0;
	return pl_fail_refused(diag,
			       "%s: %.2f%% of the samples are poorly named, and --max-unnamed allows %g%%; the warnings say what is missing",
			       session->rec.file.path, percent, settings->max_unnamed);
}

void pl_session_settings_free(struct pl_session_settings *settings)
{
	pl_filter_free(&settings->filter);
	pl_jit_settings_free(&settings->jit);
	pl_warning_list_free(&settings->warnings);
}

int pl_session_finish(struct pl_session *session, struct pl_session_settings *settings, int err,
		      struct pl_diag *diag)
{
	/* Whoever reads us has seen enough, which is no error. */
	bool has_lost_reader = err == -EPIPE;
	int status;

	pl_release_warnings(&settings->warnings);
	/* If a view refuses for lack of samples or of a function, the warnings may say why. */
	if (session->dsos &&
	    (!err || has_lost_reader || (err == -ENODATA && session->tally.offered)))
		pl_session_warn(session, diag);
	if (session->dsos && !err)
		err = pl_recording_check(&session->rec, diag);
	if (session->dsos && (!err || has_lost_reader))
		err = pl_session_check_names(session, settings, diag) ?: err;
	pl_session_end_live(session, diag);
	pl_session_free(session);
	pl_session_settings_free(settings);
	status = pl_diag_finish(diag, err == -EPIPE ? 0 : err);
	swap_sigpipe_handler(survive_sigpipe, SIG_DFL);
	/* On a terminal the reader was our own pager, and quitting that is an ordinary end. */
	if (err == -EPIPE && !isatty(STDOUT_FILENO))
		raise(SIGPIPE);
	return status;
}
