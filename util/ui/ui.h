/* SPDX-License-Identifier: GPL-2.0-only */
/* What all of the browser's screens share. */
#ifndef PL_UI_UI_H
#define PL_UI_UI_H

#include "util/base/text.h"
#include "util/ui/pen.h"

/* Draws a whole screen, at the size that the terminal has now. */
struct pl_painter {
	void (*draw)(void *context);
	void *context;
};

struct pl_ui {
	struct pl_terminal *terminal;
	struct pl_painter painter;	/* of the screen at hand, which is also behind any dialog */
	struct pl_buffer warnings;	/* a line each */
	size_t nr_warnings;
	struct pl_buffer message;	/* the answer to the last key; or empty */
};

static inline void pl_ui_draw(const struct pl_ui *ui)
{
	pl_terminal_erase();
	ui->painter.draw(ui->painter.context);
}

#endif
