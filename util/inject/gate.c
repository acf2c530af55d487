// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/warnings.h"
#include "util/inject/gate.h"
#include "util/inject/needs.h"
#include "util/inject/stage.h"
#include "util/profile/trace-source.h"

/* The file may be a temporary one, which has no name but its descriptor's. */
static int open_again(struct pl_recording *again, const struct pl_recording *rec,
		      struct pl_diag *diag)
{
	int err;

	if (rec->is_dir)
		return pl_recording_open(again, rec->file.path, rec->force, diag);
	err = pl_stage_open_fd(again, rec->file.fd, rec->file.path, diag);
	if (err)
		return err;
	again->file.stat = rec->file.stat;
	again->interrupted = rec->interrupted;
	return 0;
}

/* -j answers only for JIT code, and --embed for all code. */
static double unnamed_percent(const struct pl_tally *tally, bool counts_native)
{
	u64 nr = pl_jit_account_unnamed(&tally->jit) + tally->lost_jit_callers;

	if (counts_native)
		return pl_tally_unnamed_percent(tally);
	return 100.0 * (double)nr / (double)max(tally->samples, 1);
}

static void drop_warning(struct pl_warning_sink *sink, enum pl_warning warning, const char *text)
{
}

int pl_inject_gate(const struct pl_recording *rec, double max_percent,
		   const struct pl_inject_options *options, const struct pl_jit_options *jit,
		   struct pl_diag *diag)
{
	const struct pl_itrace each_operation = {
		.is_set = true,
		.events = 1 << PL_ITRACE_INSTRUCTIONS,
		.period = 1,
	};
	struct pl_filter no_filter = {};
	const struct pl_session_options naming = {
		.jit = jit,
		.kallsyms = options->kallsyms,
		.vmlinux = options->vmlinux,
		.max_stack = UINT32_MAX,
		.filter = &no_filter,
	};
	/* If all is well, inject itself gives the warnings. */
	struct pl_warning_sink nowhere = { .take = drop_warning };
	struct pl_diag quiet = { .sink = &nowhere };
	struct pl_session session = {};
	double percent;
	int err;

	err = open_again(&session.rec, rec, &quiet);
	err = err ?: pl_session_load(&session, &naming, &quiet);
	err = err ?: pl_session_add_trace(&session, &each_operation, &quiet);
	err = err ?: pl_name_samples(&session, &quiet);
	diag->error = quiet.error;
	percent = unnamed_percent(&session.tally, options->embed);
	if (!err && percent > max_percent) {
		pl_session_warn(&session, diag);
		err = pl_fail_refused(diag,
				      "%s: %.2f%% of the samples are poorly named, and --max-unnamed allows %g%%, so nothing is written; the warnings say what is missing",
				      rec->file.path, percent, max_percent);
	}
	pl_session_free(&session);
	return err;
}
