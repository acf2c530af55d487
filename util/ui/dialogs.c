// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <wctype.h>

#include "util/base/table.h"
#include "util/ui/dialogs.h"

#define MAX_BOX_WIDTH	100
/* The border and a space, on each side. */
#define BOX_MARGINS	4
#define CONTROL_U	0x15

struct box {
	struct pl_ui *ui;
	const char *title, *text;
	bool is_menu;
	int width;		/* of the text, as it was last cut into lines */
	int screen_width;	/* at that time */
	struct pl_pool texts;
	PL_VEC(const char *) lines;
	long top, cursor;
};

long pl_lines_to_move(int key, int height)
{
	switch (key) {
	case PL_PRESS_UP:
		return -1;
	case PL_PRESS_DOWN:
		return 1;
	case PL_PRESS_PAGE_UP:
		return -max(height, 1);
	case PL_PRESS_PAGE_DOWN:
	case ' ':
		return max(height, 1);
	case PL_PRESS_HOME:
		return -INT_MAX / 2;
	case PL_PRESS_END:
		return INT_MAX / 2;
	default:
		return 0;
	}
}

/* Where the first line of the paragraph at @text ends, which is at a space if it has one. */
static const char *find_break(const char *text, const char *end, int width)
{
	const char *cut = pl_text_after(text, width), *space;

	if (cut >= end)
		return end;
	space = memrchr(text, ' ', cut - text);
	return space && space - text > (cut - text) / 2 ? space + 1 : cut;
}

static int cut_into_lines(struct box *box)
{
	/* Even a wide character must fit, or the lines would never end. */
	int most = max(min(pl_terminal_width(), MAX_BOX_WIDTH) - BOX_MARGINS, 2);

	box->screen_width = pl_terminal_width();
	box->width = min(pl_text_width(box->title) + 2, most);
	box->lines.nr = 0;
	for (const char *text = box->text, *end; *text; text = end + !!*end) {
		end = strchrnul(text, '\n');
		do {
			const char *cut = box->is_menu ? end : find_break(text, end, most);
			const char *line = pl_pool_string(&box->texts, text, cut - text);

			if (!line || pl_vec_push(&box->lines, line))
				return -ENOMEM;
			box->width = max(box->width, min(pl_text_width(line), most));
			text = cut;
		} while (text < end);
	}
	return 0;
}

static int box_height(const struct box *box)
{
	size_t room = max(pl_terminal_height() - 2, 1);

	return min(box->lines.nr, room);
}

static struct pl_pen pen_in_box(const struct box *box, int line)
{
	int top = max(pl_terminal_height() - box_height(box), 2) / 2;
	struct pl_pen pen = pl_pen_at(box->ui->terminal, top + line);

	pen.x = max(pl_terminal_width() - box->width - BOX_MARGINS, 0) / 2;
	pen.end = min(pen.end, pen.x + box->width + BOX_MARGINS);
	return pen;
}

static void draw_edge(const struct box *box, int line, const char *left, const char *right,
		      const char *label)
{
	struct pl_pen pen = pen_in_box(box, line);

	pl_pen_put(&pen, PL_STYLE_ACCENT, pl_glyph(left, "+"));
	pl_pen_put_last(&pen, PL_STYLE_ACCENT, pl_glyph(right, "+"));
	pl_pen_put(&pen, PL_STYLE_ACCENT, pl_glyph("─", "-"));
	if (*label)
		pl_pen_printf(&pen, PL_STYLE_BOLD, " %s ", label);
	while (pen.x < pen.end)
		pl_pen_put(&pen, PL_STYLE_ACCENT, pl_glyph("─", "-"));
}

static void draw_box(const struct box *box)
{
	int height = box_height(box);
	bool has_more = box->top + height < (long)box->lines.nr;

	pl_ui_draw(box->ui);
	draw_edge(box, -1, "┌", "┐", box->title);
	for (int line = 0; line < height; line++) {
		struct pl_pen pen = pen_in_box(box, line);

		pl_pen_put(&pen, PL_STYLE_ACCENT, pl_glyph("│ ", "| "));
		pl_pen_put_last(&pen, PL_STYLE_ACCENT, pl_glyph(" │", " |"));
		pen.is_reversed = box->is_menu && box->top + line == box->cursor;
		pl_pen_put_cell(&pen, PL_STYLE_PLAIN, box->lines.at[box->top + line], box->width);
	}
	draw_edge(box, height, "└", "┘", has_more ? "Down for more" : "");
}

static void move_in_box(struct box *box, long distance)
{
	long last_top = (long)box->lines.nr - box_height(box);

	if (box->is_menu) {
		box->cursor = max(min(box->cursor + distance, (long)box->lines.nr - 1), 0);
		box->top = max(min(box->top, box->cursor), box->cursor + 1 - box_height(box));
	} else {
		box->top += distance;
	}
	box->top = max(min(box->top, last_top), 0);
}

/* Returns the key that closed the box, which is any that does not move in it; or -ENOMEM. */
static int run_box(struct box *box)
{
	long distance = 0;
	int key;

	do {
		if (box->screen_width != pl_terminal_width() && cut_into_lines(box))
			return -ENOMEM;
		move_in_box(box, distance);
		draw_box(box);
		key = pl_terminal_read_key(PL_WAIT_FOR_KEY);
		distance = pl_lines_to_move(key, box_height(box));
	} while (distance || key == PL_PRESS_NOTHING);
	return key;
}

static long open_box(struct pl_ui *ui, const char *title, struct pl_buffer *text,
		     bool is_menu)
{
	struct box box = {
		.ui = ui,
		.title = title,
		.text = pl_buffer_string(text),
		.is_menu = is_menu,
	};
	int key = text->failed ? -ENOMEM : run_box(&box);

	pl_vec_free(&box.lines);
	pl_pool_free(&box.texts);
	if (is_menu && (key == PL_PRESS_ENTER || key == PL_PRESS_RIGHT))
		return box.cursor + 1;
	return min(key, 0);
}

int pl_show_text(struct pl_ui *ui, const char *title, struct pl_buffer *text)
{
	return open_box(ui, title, text, false);
}

long pl_choose_line(struct pl_ui *ui, const char *title, struct pl_buffer *text)
{
	return open_box(ui, title, text, true);
}

static void draw_prompt(struct pl_ui *ui, const char *label, const char *text)
{
	struct pl_pen pen = pl_pen_at(ui->terminal, pl_terminal_height() - 1);

	pl_ui_draw(ui);
	pl_pen_printf(&pen, PL_STYLE_BOLD, " %s: ", label);
	/* What was typed last stays in view. */
	pl_pen_put(&pen, PL_STYLE_PLAIN,
		   pl_text_after(text, pl_text_width(text) - (pen.end - pen.x) + 2));
	pen.is_reversed = true;
	pl_pen_fill(&pen, pen.x + 1);
	pen.is_reversed = false;
	pl_pen_fill(&pen, pen.end);
}

/* Returns whether the key changed the text. */
static bool edit(struct pl_buffer *text, int key)
{
	size_t old_size = text->size, size;
	char bytes[MB_LEN_MAX];
	mbstate_t state = {};

	if (key == CONTROL_U) {
		text->size = 0;
	} else if (key == PL_PRESS_BACKSPACE) {
		while (text->size && (text->data[--text->size] & 0xc0) == 0x80)
			;
	} else if (key < PL_PRESS_NOTHING && iswprint(key)) {
		size = wcrtomb(bytes, key, &state);
		pl_put_bytes(text, bytes, size <= sizeof(bytes) ? size : 0);
	}
	return text->size != old_size;
}

int pl_prompt(struct pl_ui *ui, const char *label, struct pl_buffer *text,
	      int (*changed)(void *context))
{
	int err = 0;

	while (!err) {
		int key;

		draw_prompt(ui, label, pl_buffer_string(text));
		key = pl_terminal_read_key(PL_WAIT_FOR_KEY);
		if (key == PL_PRESS_ENTER || key == PL_PRESS_ESCAPE || key == PL_PRESS_HANGUP)
			return key == PL_PRESS_ENTER;
		if (edit(text, key) && changed)
			err = changed(ui->painter.context);
		err = err ?: pl_buffer_status(text);
	}
	return err;
}
