/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes one line of the screen from left to right. It measures text in the terminal's columns and
 * drops what does not fit. A character that the terminal cannot print, or that could steer it,
 * comes out as '?', so any text may be given.
 */
#ifndef PL_UI_PEN_H
#define PL_UI_PEN_H

#include "util/ui/terminal.h"

struct pl_pen {
	const struct pl_terminal *terminal;
	int y, x;
	int end;	/* the first column that it leaves alone */
	bool is_reversed;
};

/* A pen for all of line @y. */
struct pl_pen pl_pen_at(const struct pl_terminal *terminal, int y);

/* If the text is too long, an ellipsis ends it. */
void pl_pen_put(struct pl_pen *pen, enum pl_style style, const char *text);
void pl_pen_printf(struct pl_pen *pen, enum pl_style style, const char *fmt, ...) __printf(3, 4);
/* Takes exactly @width columns, if the line has them. */
void pl_pen_put_cell(struct pl_pen *pen, enum pl_style style, const char *text, int width);
/* Puts the text at the line's end, where nothing will then be written. */
void pl_pen_put_last(struct pl_pen *pen, enum pl_style style, const char *text);
/* If the text is too long, its middle is left out. */
void pl_pen_put_both_ends(struct pl_pen *pen, enum pl_style style, const char *text);
/* Writes spaces up to column @x. */
void pl_pen_fill(struct pl_pen *pen, int x);

int pl_text_width(const char *text);
/* The rest of @text after as many characters as fit in @width columns. */
const char *pl_text_after(const char *text, int width);

/* perf's colours for a share. */
enum pl_style pl_style_of_percent(double percent);

static inline const char *pl_glyph(const char *unicode, const char *ascii)
{
	return pl_terminal_has_unicode() ? unicode : ascii;
}

#endif
