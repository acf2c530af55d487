/* SPDX-License-Identifier: GPL-2.0-only */
/* The lines above the rows: the title, the strip, the zooms and the split of the time. */
#ifndef PL_UI_REPORT_HEADING_H
#define PL_UI_REPORT_HEADING_H

#include "util/ui/report-screen.h"

int pl_report_heading_height(const struct pl_report_screen *screen);
void pl_draw_report_heading(struct pl_report_screen *screen);

#endif
