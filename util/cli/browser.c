// SPDX-License-Identifier: GPL-2.0-only
#include "util/cli/browser.h"

#define PL_SETTINGS struct pl_interface_options

const struct pl_option pl_interface_option_table[] = {
	OPT_FLAG(0, "stdio", stdio, "print text, even on a terminal"),
	OPT_FLAG(0, "tui", tui, "open the browser (default on a terminal), or else fail"),
	OPT_END()
};

#ifdef HAVE_NCURSES

#include "util/ui/browser.h"
#include "util/ui/terminal.h"

static const char *lack_of_terminal(void)
{
	if (pl_terminal_is_usable())
		return NULL;
	return "needs a terminal that $TERM describes, as its input and output";
}

static int start_session(struct pl_session *session, void *settings, struct pl_diag *diag)
{
	return pl_session_start(session, settings, diag);
}

int pl_run_browser(struct pl_session *session, struct pl_session_settings *settings,
		   const struct pl_report_options *options, struct pl_diag *diag)
{
	const struct pl_browser_options browsing = {
		.report = options,
		.warnings = &settings->warnings,
		.start = start_session,
		.context = settings,
	};

	/* The view by language is derived from the same samples, and needs these frames. */
	settings->options.infer_inlined = settings->options.inlines;
	return pl_browse(session, &browsing, diag);
}

#else

static const char *lack_of_terminal(void)
{
	return "was left out of this build by NO_NCURSES=1";
}

int pl_run_browser(struct pl_session *session, struct pl_session_settings *settings,
		   const struct pl_report_options *options, struct pl_diag *diag)
{
	return pl_fail_refused(diag, "the browser %s; use --stdio", lack_of_terminal());
}

#endif

int pl_choose_browser(const struct pl_interface_options *interface,
		      const struct pl_session_settings *settings,
		      const struct pl_report_options *options, bool needs_text,
		      struct pl_diag *diag)
{
	const char *obstacle;

	if (interface->stdio)
		return 0;
	if (needs_text || pl_report_needs_text(options))
		obstacle = "cannot show what another of these options asks for";
	else if (settings->input.path && !strcmp(settings->input.path, "-"))
		obstacle = "reads its keys from standard input, so the recording must be a file";
	else
		obstacle = lack_of_terminal();
	if (obstacle && interface->tui)
		return pl_fail_refused(diag, "option '--tui': the browser %s; use --stdio",
				       obstacle);
	return !obstacle;
}
