// SPDX-License-Identifier: GPL-2.0-only
#include "util/ui/footer.h"

int pl_footer_height(const struct pl_ui *ui)
{
	return ui->nr_warnings ? 3 : 2;
}

static void draw_warning(struct pl_ui *ui, int y)
{
	const char *all = pl_buffer_string(&ui->warnings);
	struct pl_pen pen = pl_pen_at(ui->terminal, y);

	pl_pen_printf(&pen, PL_STYLE_WARNING, " %zu warning%s (w): %.*s", ui->nr_warnings,
		      pl_plural(ui->nr_warnings), (int)strcspn(all, "\n"), all);
}

/* A hint is shown whole or not at all. */
static void draw_hints(struct pl_pen *pen, const char *const *hints)
{
	for (; *hints && pen->x + pl_text_width(*hints) + 2 <= pen->end; hints++) {
		int key_size = strcspn(*hints, "\t");

		pl_pen_printf(pen, PL_STYLE_BOLD, " %.*s", key_size, *hints);
		pl_pen_printf(pen, PL_STYLE_PLAIN, " %s ", *hints + key_size + 1);
	}
	pl_pen_fill(pen, pen->end);
}

void pl_footer_draw(struct pl_ui *ui, const char *detail, const char *const *hints,
		    const char *position)
{
	int last = pl_terminal_height() - 1;
	struct pl_pen pen = pl_pen_at(ui->terminal, last - 1);

	if (ui->nr_warnings)
		draw_warning(ui, last - 2);
	pl_pen_fill(&pen, 1);
	if (ui->message.size)
		pl_pen_put(&pen, PL_STYLE_BOLD, pl_buffer_string(&ui->message));
	else
		pl_pen_put_both_ends(&pen, PL_STYLE_ACCENT, detail);

	pen = pl_pen_at(ui->terminal, last);
	pen.is_reversed = true;
	pl_pen_put_last(&pen, PL_STYLE_PLAIN, position);
	draw_hints(&pen, hints);
}

int pl_say(struct pl_ui *ui, const char *fmt, ...)
{
	va_list args;

	ui->message.size = 0;
	va_start(args, fmt);
	pl_vprintf(&ui->message, fmt, args);
	va_end(args);
	return 0;
}
