/* SPDX-License-Identifier: GPL-2.0-only */
/* A screen is a painter and a table of keys. The table also gives its help and its menu. */
#ifndef PL_UI_BINDINGS_H
#define PL_UI_BINDINGS_H

#include "util/ui/ui.h"

/* From an action, this closes its screen. */
#define PL_LEAVE_SCREEN 1

struct pl_binding {
	int keys[8];		/* the rest are 0 */
	const char *label, *help;
	/* Gets the painter's context. Returns 0, PL_LEAVE_SCREEN or an error. */
	int (*act)(void *context, int key);
	bool is_in_menu;
};

#define PL_MOVING_KEYS { PL_PRESS_UP, PL_PRESS_DOWN, PL_PRESS_PAGE_UP, PL_PRESS_PAGE_DOWN, ' ', \
			 PL_PRESS_HOME, PL_PRESS_END }

/*
 * Shows a screen until an action leaves it or fails. An empty binding ends the table. The keys for
 * the help, the menu, the warnings and leaving are the same on every screen, and are not in it.
 */
int pl_run_screen(struct pl_ui *ui, struct pl_painter painter,
		  const struct pl_binding *bindings);

#endif
