/* SPDX-License-Identifier: GPL-2.0-only */
/* The browser's first screen: a report's rows, with their call trees. */
#ifndef PL_UI_REPORT_H
#define PL_UI_REPORT_H

#include "util/hist/views.h"
#include "util/output/report/options.h"
#include "util/ui/ui.h"

/* Returns when the user leaves: 0 or -ENOMEM. The views must have stacks. */
int pl_browse_report(struct pl_ui *ui, const struct pl_views *views,
		     const struct pl_report_options *options, bool by_lang);

#endif
