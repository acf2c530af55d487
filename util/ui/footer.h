/* SPDX-License-Identifier: GPL-2.0-only */
/* The last lines of each screen: the warnings, a message or a detail, and the main keys. */
#ifndef PL_UI_FOOTER_H
#define PL_UI_FOOTER_H

#include "util/ui/ui.h"

int pl_footer_height(const struct pl_ui *ui);

/* A message takes the place of @detail. In @hints, a tab parts each key from its use. */
void pl_footer_draw(struct pl_ui *ui, const char *detail, const char *const *hints,
		    const char *position);

/*
 * Sets the message, which stays until the next key. Returns 0, so that a key's action can end so.
 */
int pl_say(struct pl_ui *ui, const char *fmt, ...) __printf(2, 3);

#endif
