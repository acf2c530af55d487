/* SPDX-License-Identifier: GPL-2.0-only */
/* The terminal, its keys and its styles. No other file knows of ncurses. */
#ifndef PL_UI_TERMINAL_H
#define PL_UI_TERMINAL_H

#include <wchar.h>

#include "util/base/diag.h"

/* A key is a character, or one of these. */
enum {
	PL_PRESS_TAB = '\t',
	PL_PRESS_ENTER = '\n',
	PL_PRESS_ESCAPE = '\033',
	PL_PRESS_NOTHING = 0x110000,	/* the time is up, or the window has a new size */
	PL_PRESS_HANGUP,		/* no key will ever come */
	PL_PRESS_UP,
	PL_PRESS_DOWN,
	PL_PRESS_LEFT,
	PL_PRESS_RIGHT,
	PL_PRESS_PAGE_UP,
	PL_PRESS_PAGE_DOWN,
	PL_PRESS_HOME,
	PL_PRESS_END,
	PL_PRESS_BACK_TAB,
	PL_PRESS_BACKSPACE,
	PL_PRESS_F1,
};

enum pl_style {
	PL_STYLE_PLAIN,
	PL_STYLE_BOLD,
	PL_STYLE_DIM,
	PL_STYLE_HOT,
	PL_STYLE_WARM,
	PL_STYLE_ACCENT,
	PL_STYLE_WARNING,
	PL_NR_STYLES
};

#define PL_WAIT_FOR_KEY (-1)

struct pl_terminal;

/* Whether standard input and output are a terminal that can put its cursor anywhere. */
bool pl_terminal_is_usable(void);

/* Until it is closed, a signal that ends the program restores the terminal first. */
int pl_terminal_open(struct pl_terminal **opened, bool colour, struct pl_diag *diag);
void pl_terminal_close(struct pl_terminal *terminal);

int pl_terminal_width(void);
int pl_terminal_height(void);
bool pl_terminal_has_unicode(void);

void pl_terminal_erase(void);
/* The next showing paints every cell, as it must after anything else wrote to the terminal. */
void pl_terminal_forget(void);
/* The characters must be printable, and fit the line. */
void pl_terminal_put(const struct pl_terminal *terminal, int y, int x, const wchar_t *text,
		     size_t nr, enum pl_style style, bool is_reversed);
void pl_terminal_move_cursor(int y, int x);
void pl_terminal_show(void);
/*
 * Shows what was drawn, and waits for a key for that long, or with PL_WAIT_FOR_KEY until one comes.
 */
int pl_terminal_read_key(int milliseconds);

#endif
