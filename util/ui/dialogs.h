/* SPDX-License-Identifier: GPL-2.0-only */
/* Boxes and prompts over the screen at hand. Each takes all keys until it is closed. */
#ifndef PL_UI_DIALOGS_H
#define PL_UI_DIALOGS_H

#include "util/ui/ui.h"

/* Shows lines of text, and wraps the long ones. Returns 0 or -ENOMEM. */
int pl_show_text(struct pl_ui *ui, const char *title, struct pl_buffer *text);

/* Lets the user choose one of the lines. Returns its number plus one, 0 for none, or -ENOMEM. */
long pl_choose_line(struct pl_ui *ui, const char *title, struct pl_buffer *text);

/*
 * Lets the user type at the end of @text. @changed may be NULL; else it is called with the
 * painter's context after each change, and returns 0 or an error. Returns 1 for Enter, 0 for Escape
 * or an error.
 */
int pl_prompt(struct pl_ui *ui, const char *label, struct pl_buffer *text,
	      int (*changed)(void *context));

/* How many lines @key moves by, on a page of @height lines; or 0. Home and End move very far. */
long pl_lines_to_move(int key, int height);

#endif
