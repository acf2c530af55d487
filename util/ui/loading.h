/* SPDX-License-Identifier: GPL-2.0-only */
/* The screen that is shown while a recording is read. */
#ifndef PL_UI_LOADING_H
#define PL_UI_LOADING_H

#include "util/ui/ui.h"

/*
 * Runs @load on a thread of its own, and returns its result. Reading cannot be stopped half way and
 * writes nothing, so a key that cancels it ends the program with SIGINT, as Ctrl-C does.
 */
int pl_show_loading(struct pl_ui *ui, const char *path, int (*load)(void *context),
		    void *context);

#endif
