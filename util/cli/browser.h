/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether report opens the browser, and how. A build with NO_NCURSES=1 has only this much of it. */
#ifndef PL_CLI_BROWSER_H
#define PL_CLI_BROWSER_H

#include "util/cli/session.h"
#include "util/output/report/options.h"

struct pl_interface_options {
	bool stdio, tui;
};

extern const struct pl_option pl_interface_option_table[];

/*
 * Returns 1 for the browser, 0 for text, or an error if --tui cannot be obeyed. @needs_text is for
 * options of the caller's that only the text has.
 */
int pl_choose_browser(const struct pl_interface_options *interface,
		      const struct pl_session_settings *settings,
		      const struct pl_report_options *options, bool needs_text,
		      struct pl_diag *diag);

/* Takes the place of all from pl_session_start() up to pl_session_finish(). Hold warnings back. */
int pl_run_browser(struct pl_session *session, struct pl_session_settings *settings,
		   const struct pl_report_options *options, struct pl_diag *diag);

#endif
