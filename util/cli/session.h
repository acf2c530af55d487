/* SPDX-License-Identifier: GPL-2.0-only */
/* The options, the start and the end of every command that shows samples. */
#ifndef PL_CLI_SESSION_H
#define PL_CLI_SESSION_H

#include "util/base/warnings.h"
#include "util/cli/input.h"
#include "util/cli/itrace.h"
#include "util/cli/jit.h"
#include "util/cli/pager.h"
#include "util/profile/session.h"

struct pl_session_settings {
	struct pl_input_options input;
	struct pl_jit_settings jit;
	struct pl_filter filter;
	struct pl_session_options options;
	struct pl_itrace itrace;
	bool off_cpu;
	double max_unnamed;
	struct pl_warning_list warnings;	/* for pl_hold_warnings() */
};

#define PL_SESSION_DEFAULTS {								\
	.options = { .demangle = true, .inlines = true, .max_stack = UINT32_MAX },	\
	.max_unnamed = 100,								\
}

/* Input, filters, symbols and JIT; all these tables fill a struct pl_session_settings. */
extern const struct pl_option pl_session_option_table[];
/* The same without the input, --comms and --cpu, for which diff has other letters. */
extern const struct pl_option pl_sample_option_table[];
/* --max-stack and --inline, for commands that show call chains. */
extern const struct pl_option pl_chain_option_table[];

/* Only for a command that ends on its command line; else pl_session_finish() does it. */
void pl_session_settings_free(struct pl_session_settings *settings);

/* Opens ->rec unless the caller has, then loads the session. @settings must outlive it. */
int pl_session_start(struct pl_session *session, struct pl_session_settings *settings,
		     struct pl_diag *diag);
/* Starts the pager, and puts all warnings so far at its top. Hold them back until then. */
void pl_session_begin_output(struct pl_session *session, struct pl_session_settings *settings,
			     struct pl_pager *pager, struct pl_diag *diag);
/* Fails if --max-unnamed says so. pl_session_finish() does this for its own session. */
int pl_session_check_names(const struct pl_session *session,
			   const struct pl_session_settings *settings, struct pl_diag *diag);
/*
 * Gives the warnings, reports damage to the recording or else @err, and frees the session
 * and the settings. Returns the exit status. Call it even if the session never started.
 * If standard output has lost its reader, the warnings come all the same, and then SIGPIPE does,
 * unless the samples so far exceed --max-unnamed.
 */
int pl_session_finish(struct pl_session *session, struct pl_session_settings *settings, int err,
		      struct pl_diag *diag);

#endif
