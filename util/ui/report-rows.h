/* SPDX-License-Identifier: GPL-2.0-only */
/* Draws the report's screen: the rows in their columns, and their call trees. */
#ifndef PL_UI_REPORT_ROWS_H
#define PL_UI_REPORT_ROWS_H

#include "util/ui/report-screen.h"

/* A painter's function. */
void pl_report_screen_draw(void *context);
/* How many lines of the outline it has room for. */
int pl_report_screen_height(const struct pl_report_screen *screen);

#endif
