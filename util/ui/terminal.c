// SPDX-License-Identifier: GPL-2.0-only
#define NCURSES_WIDECHAR 1

#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include <curses.h>
#include <term.h>

#include "util/ui/terminal.h"

/* Escape also starts the codes of other keys. This is how long the rest of such a code may take. */
#define ESCAPE_DELAY_MS	25
#define CONTROL(letter)	((letter) - '@')
#define DELETE		0x7f

static const int fatal_signals[] = {
	SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGUSR1, SIGSEGV,
	SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU,
};

static const struct {
	short colour;		/* or -1 for the terminal's own */
	attr_t with_colour, without;
} styles[PL_NR_STYLES] = {
	[PL_STYLE_PLAIN]	= { -1, A_NORMAL, A_NORMAL },
	[PL_STYLE_BOLD]		= { -1, A_BOLD, A_BOLD },
	[PL_STYLE_DIM]		= { -1, A_DIM, A_DIM },
	[PL_STYLE_HOT]		= { COLOR_RED, A_NORMAL, A_BOLD },
	[PL_STYLE_WARM]		= { COLOR_GREEN, A_NORMAL, A_NORMAL },
	[PL_STYLE_ACCENT]	= { COLOR_CYAN, A_NORMAL, A_NORMAL },
	[PL_STYLE_WARNING]	= { COLOR_YELLOW, A_NORMAL, A_BOLD },
};

static const struct {
	int code, key;
} special_keys[] = {
	{ KEY_UP, PL_PRESS_UP },
	{ KEY_DOWN, PL_PRESS_DOWN },
	{ KEY_LEFT, PL_PRESS_LEFT },
	{ KEY_RIGHT, PL_PRESS_RIGHT },
	{ KEY_PPAGE, PL_PRESS_PAGE_UP },
	{ KEY_NPAGE, PL_PRESS_PAGE_DOWN },
	{ KEY_HOME, PL_PRESS_HOME },
	{ KEY_END, PL_PRESS_END },
	{ KEY_BTAB, PL_PRESS_BACK_TAB },
	{ KEY_BACKSPACE, PL_PRESS_BACKSPACE },
	{ KEY_ENTER, PL_PRESS_ENTER },
	{ KEY_F(1), PL_PRESS_F1 },
};

struct pl_terminal {
	SCREEN *screen;
	bool has_colour;
	bool handles[ARRAY_SIZE(fatal_signals)];
};

bool pl_terminal_is_usable(void)
{
	bool can_move;
	int status;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) ||
	    setupterm(NULL, STDOUT_FILENO, &status) != OK)
		return false;
	can_move = cursor_address;
	del_curterm(cur_term);
	return can_move;
}

/* The signal has its default action again by now, and takes it once this returns. */
static void restore_and_die(int number)
{
	endwin();
	raise(number);
}

/* ncurses would do this for two signals only, and would hide them behind an exit status of 1. */
static void catch_signals(struct pl_terminal *terminal)
{
	struct sigaction wanted = { .sa_handler = restore_and_die, .sa_flags = SA_RESETHAND };

	sigfillset(&wanted.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++) {
		struct sigaction old;

		sigaction(fatal_signals[i], NULL, &old);
		terminal->handles[i] = old.sa_handler == SIG_DFL;
		if (terminal->handles[i])
			sigaction(fatal_signals[i], &wanted, NULL);
	}
}

static bool start_colours(void)
{
	if (!has_colors() || start_color() != OK || use_default_colors() != OK)
		return false;
	for (int style = 1; style < PL_NR_STYLES; style++)
		init_pair(style, styles[style].colour, -1);
	return true;
}

int pl_terminal_open(struct pl_terminal **opened, bool colour, struct pl_diag *diag)
{
	struct pl_terminal *terminal = calloc(1, sizeof(*terminal));

	*opened = terminal;
	if (!terminal)
		return -ENOMEM;
	setlocale(LC_CTYPE, "");
	catch_signals(terminal);
	terminal->screen = newterm(NULL, stdout, stdin);
	if (!terminal->screen)
		return pl_fail_io(diag, "cannot use the terminal; check $TERM, or add --stdio");
	cbreak();
	noecho();
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	terminal->has_colour = colour && start_colours();
	return 0;
}

void pl_terminal_close(struct pl_terminal *terminal)
{
	if (!terminal)
		return;
	if (terminal->screen)
		endwin();
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++) {
		if (terminal->handles[i])
			signal(fatal_signals[i], SIG_DFL);
	}
	if (terminal->screen)
		delscreen(terminal->screen);
	free(terminal);
}

int pl_terminal_width(void)
{
	return COLS;
}

int pl_terminal_height(void)
{
	return LINES;
}

bool pl_terminal_has_unicode(void)
{
	return !strcmp(nl_langinfo(CODESET), "UTF-8");
}

void pl_terminal_erase(void)
{
	erase();
}

void pl_terminal_forget(void)
{
	clearok(curscr, true);
}

void pl_terminal_put(const struct pl_terminal *terminal, int y, int x, const wchar_t *text,
		     size_t nr, enum pl_style style, bool is_reversed)
{
	if (is_reversed)
		attr_set(style == PL_STYLE_BOLD ? A_REVERSE | A_BOLD : A_REVERSE, 0, NULL);
	else if (terminal->has_colour)
		attr_set(styles[style].with_colour, style, NULL);
	else
		attr_set(styles[style].without, 0, NULL);
	mvaddnwstr(y, x, text, nr);
}

void pl_terminal_move_cursor(int y, int x)
{
	move(y, x);
}

void pl_terminal_show(void)
{
	refresh();
}

static bool has_hung_up(void)
{
	struct pollfd input = { .fd = STDIN_FILENO };

	return poll(&input, 1, 0) > 0;
}

int pl_terminal_read_key(int milliseconds)
{
	wint_t code;
	int kind;

	timeout(milliseconds);
	errno = 0;
	kind = get_wch(&code);
	/* A process in the background that cannot be stopped gets EIO for each read. */
	if (kind == ERR)
		return errno == EIO || has_hung_up() ? PL_PRESS_HANGUP : PL_PRESS_NOTHING;
	for (size_t i = 0; kind == KEY_CODE_YES && i < ARRAY_SIZE(special_keys); i++) {
		if (special_keys[i].code == (int)code)
			return special_keys[i].key;
	}
	if (code == CONTROL('L'))
		pl_terminal_forget();
	if (kind == KEY_CODE_YES || code == CONTROL('L') || !code)
		return PL_PRESS_NOTHING;
	return code == DELETE || code == CONTROL('H') ? PL_PRESS_BACKSPACE : (int)code;
}
