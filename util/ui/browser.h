/* SPDX-License-Identifier: GPL-2.0-only */
/* The browser that report opens on a terminal. */
#ifndef PL_UI_BROWSER_H
#define PL_UI_BROWSER_H

#include "util/base/warnings.h"
#include "util/output/report/options.h"

struct pl_browser_options {
	const struct pl_report_options *report;
	/* It must be collecting the diag's warnings, so that the browser can show them. */
	const struct pl_warning_list *warnings;
	/* Loads the session, whose recording is open. It runs while the screen says so. */
	int (*start)(struct pl_session *session, void *context, struct pl_diag *diag);
	void *context;
};

/* Returns when the user quits, or at once if there are no samples. */
int pl_browse(struct pl_session *session, const struct pl_browser_options *options,
	      struct pl_diag *diag);

#endif
