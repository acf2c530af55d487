/* SPDX-License-Identifier: GPL-2.0-only */
/* The first look at a new recording, for whoever has just made it. */
#ifndef PL_CLI_HOTTEST_H
#define PL_CLI_HOTTEST_H

#include "util/base/diag.h"

/*
 * Prints the summary of "report --lang" to the diag's stream. It is only a courtesy, so if the
 * recording cannot be summed up it prints nothing, and leaves the reason to report.
 */
void pl_show_hottest(const char *path, bool off_cpu, struct pl_diag *diag);

#endif
