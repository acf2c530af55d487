// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>

#include "util/base/text.h"
#include "util/output/percent.h"
#include "util/ui/pen.h"

#define CHARACTERS_AT_ONCE 256

struct character {
	wchar_t code;
	int size, width;
};

/* Some terminals reorder all of a line after one of these. */
static bool sets_direction(wchar_t code)
{
	return code == 0x61c || code == 0x200e || code == 0x200f ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

/* @text is not at its end. */
static struct character decode(const char *text)
{
	struct character next = { .code = (u8)*text, .size = 1, .width = 1 };
	mbstate_t state = {};
	size_t size;

	if (*text >= ' ' && *text <= '~')
		return next;
	size = mbrtowc(&next.code, text, strnlen(text, MB_LEN_MAX), &state);
	if (size <= MB_LEN_MAX) {
		next.size = size;
		next.width = wcwidth(next.code);
		if (next.width >= 0 && !sets_direction(next.code))
			return next;
	}
	/* Names are UTF-8 in any locale, so the bytes of one character get one mark. */
	while (((u8)text[next.size] & 0xc0) == 0x80)
		next.size++;
	return (struct character){ .code = '?', .size = next.size, .width = 1 };
}

int pl_text_width(const char *text)
{
	int width = 0;

	while (*text && width < INT_MAX / 2) {
		struct character next = decode(text);

		width += next.width;
		text += next.size;
	}
	return width;
}

const char *pl_text_after(const char *text, int width)
{
	while (*text) {
		struct character next = decode(text);

		if (next.width > width)
			break;
		width -= next.width;
		text += next.size;
	}
	return text;
}

struct pl_pen pl_pen_at(const struct pl_terminal *terminal, int y)
{
	bool is_on_screen = y >= 0 && y < pl_terminal_height();

	return (struct pl_pen){
		.terminal = terminal,
		.y = y,
		.end = is_on_screen ? pl_terminal_width() : 0,
	};
}

/* Writes the characters before @end, which fit. */
static void put_fitting(struct pl_pen *pen, enum pl_style style, const char *text, const char *end)
{
	while (text < end) {
		wchar_t codes[CHARACTERS_AT_ONCE];
		int x = pen->x;
		size_t nr = 0;

		while (text < end && nr < ARRAY_SIZE(codes)) {
			struct character next = decode(text);

			/* A combining mark that came first would change its neighbour's cell. */
			if (nr || next.width)
				codes[nr++] = next.code;
			pen->x += next.width;
			text += next.size;
		}
		pl_terminal_put(pen->terminal, pen->y, x, codes, nr, style, pen->is_reversed);
	}
}

static void put_ellipsis(struct pl_pen *pen, enum pl_style style)
{
	const char *ellipsis = pl_glyph("…", "~");

	put_fitting(pen, style, ellipsis, strchr(ellipsis, '\0'));
}

void pl_pen_put(struct pl_pen *pen, enum pl_style style, const char *text)
{
	int room = pen->end - pen->x;
	const char *rest = pl_text_after(text, room);

	if (room <= 0)
		return;
	if (!*rest) {
		put_fitting(pen, style, text, rest);
		return;
	}
	put_fitting(pen, style, text, pl_text_after(text, room - 1));
	put_ellipsis(pen, style);
	pl_pen_fill(pen, pen->end);
}

void pl_pen_printf(struct pl_pen *pen, enum pl_style style, const char *fmt, ...)
{
	PL_SCOPED_BUFFER(text);
	va_list args;

	va_start(args, fmt);
	pl_vprintf(&text, fmt, args);
	va_end(args);
	pl_pen_put(pen, style, pl_buffer_string(&text));
}

void pl_pen_put_cell(struct pl_pen *pen, enum pl_style style, const char *text, int width)
{
	int end = pen->end;

	pen->end = min(end, pen->x + width);
	pl_pen_put(pen, style, text);
	pl_pen_fill(pen, pen->end);
	pen->end = end;
}

void pl_pen_put_last(struct pl_pen *pen, enum pl_style style, const char *text)
{
	struct pl_pen last = *pen;

	last.x = max(pen->x, pen->end - pl_text_width(text));
	pen->end = last.x;
	pl_pen_put(&last, style, text);
}

void pl_pen_put_both_ends(struct pl_pen *pen, enum pl_style style, const char *text)
{
	int room = pen->end - pen->x, width = pl_text_width(text);

	if (width > room && room > 2) {
		put_fitting(pen, style, text, pl_text_after(text, room * 2 / 3));
		put_ellipsis(pen, style);
		/* One more column goes, in case the cut falls within a wide character. */
		text = pl_text_after(text, width - (pen->end - pen->x) + 1);
	}
	pl_pen_put(pen, style, text);
}

void pl_pen_fill(struct pl_pen *pen, int x)
{
	for (; pen->x < min(x, pen->end); pen->x++)
		pl_terminal_put(pen->terminal, pen->y, pen->x, L" ", 1, PL_STYLE_PLAIN,
				pen->is_reversed);
}

enum pl_style pl_style_of_percent(double percent)
{
	if (percent >= PL_HOT_PERCENT)
		return PL_STYLE_HOT;
	return percent > PL_WARM_PERCENT ? PL_STYLE_WARM : PL_STYLE_PLAIN;
}
