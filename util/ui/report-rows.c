// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/columns.h"
#include "util/ui/footer.h"
#include "util/ui/report-heading.h"
#include "util/ui/report-rows.h"

#define NO_NAMESPACE		"(anonymous namespace)"
#define LEVEL_SIZE		4	/* "[.] " */
#define MARK_WIDTH		2
#define SHARE_WIDTH		8
#define COLUMN_GAP		2
#define INDENT			2
/* When the columns must share the room, that of the names counts this many times. */
#define NAME_WEIGHT		3
#define MIN_COLUMN_WIDTH	4
/* A deep tree moves to the left by this many levels at a time. */
#define LEVELS_AT_ONCE		6

struct layout {
	struct pl_report_screen *screen;
	const struct pl_sort_order *sort;
	PL_VEC(const struct pl_column *) numbers;
	int widths[PL_MAX_SORT_KEYS];
	u32 hidden_levels;
	struct pl_buffer text;
};

int pl_report_screen_height(const struct pl_report_screen *screen)
{
	int above = pl_report_heading_height(screen) + 1;

	return max(pl_terminal_height() - above - pl_footer_height(screen->ui), 1);
}

static void choose_numbers(struct layout *layout)
{
	const struct pl_report_screen *screen = layout->screen;
	bool children = screen->selection->children;
	const struct {
		const char *name;
		bool is_wanted;
	} columns[] = {
		{ "overhead_children", children },
		{ "overhead_self", children },
		{ "overhead", !children },
		{ "sample", screen->options->show_samples },
		{ "period", screen->options->show_period },
	};

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		if (columns[i].is_wanted &&
		    pl_vec_push(&layout->numbers, pl_column_find(columns[i].name)))
			layout->screen->outline.err = -ENOMEM;
	}
}

/* Narrows whichever column is widest for its weight until all fit, or hands out what is spare. */
static void share_room(struct layout *layout)
{
	int room = pl_terminal_width() - MARK_WIDTH + COLUMN_GAP, *widths = layout->widths;
	const struct pl_cell_widths *wanted = layout->screen->widths;
	size_t name = pl_name_key(layout->sort);

	pl_vec_for_each(column, &layout->numbers)
		room -= strlen((*column)->title) + 1;
	room--;
	for (size_t key = 0; key < layout->sort->nr; key++) {
		widths[key] = wanted[key].usual;
		room -= widths[key] + COLUMN_GAP;
	}
	for (; room < 0; room++) {
		size_t widest = name;
		int most = widths[name] / NAME_WEIGHT;

		for (size_t key = 0; key < layout->sort->nr; key++) {
			if (key != name && widths[key] > max(most, MIN_COLUMN_WIDTH)) {
				most = widths[key];
				widest = key;
			}
		}
		if (widths[widest] <= MIN_COLUMN_WIDTH)
			return;
		widths[widest]--;
	}
	for (size_t key = 0; key < layout->sort->nr; key++) {
		int more = min(wanted[key].most - widths[key], key == name ? room : room / 2);

		widths[key] += more;
		room -= more;
	}
	widths[layout->sort->nr - 1] += room;
}

static void draw_titles(const struct layout *layout, int y)
{
	struct pl_pen pen = pl_pen_at(layout->screen->ui->terminal, y);

	pl_pen_fill(&pen, MARK_WIDTH);
	pl_vec_for_each(column, &layout->numbers)
		pl_pen_printf(&pen, PL_STYLE_BOLD, "%s ", (*column)->title);
	pl_pen_fill(&pen, pen.x + 1);
	for (size_t key = 0; key < layout->sort->nr; key++) {
		pl_pen_put_cell(&pen, PL_STYLE_BOLD, layout->sort->keys[key]->title,
				layout->widths[key]);
		pl_pen_fill(&pen, pen.x + COLUMN_GAP);
	}
}

static void draw_share(struct pl_pen *pen, const struct layout *layout, u64 period, int width)
{
	double percent = pl_percent(period, pl_report_screen_whole(layout->screen));

	pl_pen_printf(pen, pl_style_of_percent(percent), "%*.2f%% ", width - 1, percent);
}

static void draw_mark(struct pl_pen *pen, const struct pl_outline_line *line)
{
	const char *mark = line->is_open ? "- " : "+ ";

	if (!line->goes_on)
		mark = line->parent ? pl_glyph("· ", ". ") : "  ";
	pl_pen_put(pen, PL_STYLE_PLAIN, mark);
}

/* Where the qualified name in @text ends, and its arguments or its file begin. */
static const char *end_of_name(const char *text)
{
	bool is_qualified = false;

	for (; *text; text++) {
		if (pl_starts_with(text, NO_NAMESPACE))
			text += strlen(NO_NAMESPACE) - 1;
		else if (strchr("(<", *text) || pl_starts_with(text, ":/") ||
			 (*text == ' ' && is_qualified))
			break;
		is_qualified = is_qualified || strchr(".:", *text);
	}
	return text;
}

/* Many functions share a package or a namespace, so a name that is too long loses its start. */
static void draw_name(struct pl_pen *pen, const char *text, int width, int scroll)
{
	int end = min(pen->x + width, pen->end), excess;
	const char *rest;

	if (text[0] == '[' && text[1] && pl_starts_with(text + 2, "] ")) {
		pl_pen_printf(pen, PL_STYLE_DIM, "%.*s", LEVEL_SIZE, text);
		text += LEVEL_SIZE;
	}
	rest = end_of_name(text);
	excess = pl_text_width(text) - pl_text_width(rest) + !!*rest - (end - pen->x);
	if (scroll) {
		text = pl_text_after(text, scroll);
	} else if (excess > 0 && (strstr(text, "::") || strchr(text, '.'))) {
		pl_pen_put(pen, PL_STYLE_PLAIN, pl_glyph("…", "~"));
		text = pl_text_after(text, excess + 2);
	}
	pl_pen_put_cell(pen, PL_STYLE_PLAIN, text, end - pen->x);
}

static void draw_cell(struct pl_pen *pen, const struct pl_sort_key *key, const char *text,
		      int width)
{
	int excess = pl_text_width(text) - width;

	/* Of a place in the source, the end says most. */
	if (excess > 0 && (key->flags & (PL_KEY_LOCATIONS | PL_KEY_BY_OFFSET))) {
		pl_pen_put(pen, PL_STYLE_DIM, pl_glyph("…", "~"));
		text = pl_text_after(text, excess + 1);
		width--;
	}
	pl_pen_put_cell(pen, PL_STYLE_DIM, text, width);
}

static void draw_row(struct pl_pen *pen, struct layout *layout, const struct pl_outline_line *line)
{
	const struct pl_report_screen *screen = layout->screen;
	struct pl_row row = *pl_view_row(screen->selection->view, line->row);
	size_t name = pl_name_key(layout->sort);

	row.self = screen->selection->weights.at[line->row].self;
	row.total = screen->selection->weights.at[line->row].total;
	draw_mark(pen, line);
	pl_vec_for_each(column, &layout->numbers) {
		int width = strlen((*column)->title);

		if ((*column)->is_share)
			draw_share(pen, layout, (*column)->value(&row), width);
		else
			pl_pen_printf(pen, PL_STYLE_PLAIN, "%*" PRIu64 " ", width,
				      (*column)->value(&row));
	}
	pl_pen_fill(pen, pen->x + 1);
	for (size_t key = 0; key < layout->sort->nr; key++) {
		const char *text = pl_cell_text(&layout->text, screen, line->row, key);

		if (key == name)
			draw_name(pen, text, layout->widths[key], screen->scroll);
		else
			draw_cell(pen, layout->sort->keys[key], text, layout->widths[key]);
		pl_pen_fill(pen, pen->x + COLUMN_GAP);
	}
}

static void draw_rest(struct pl_pen *pen, const struct layout *layout,
		      const struct pl_outline_line *line)
{
	u32 nr = line->parent->nr_below - line->index;
	u64 period = 0;

	for (u32 i = 0; i < nr; i++)
		period += line[i].node.weight.period;
	pl_pen_put(pen, PL_STYLE_PLAIN, "+ ");
	draw_share(pen, layout, period, SHARE_WIDTH - 1);
	pl_pen_printf(pen, PL_STYLE_DIM, "in %u lighter ones", nr);
}

static void draw_branch(struct pl_pen *pen, struct layout *layout,
			const struct pl_outline_line *line)
{
	const struct pl_frame_symbol *symbol = line->node.frame->symbol;
	u64 period = line->node.weight.period;
	const char *name;

	if (line->level > layout->hidden_levels)
		pl_pen_fill(pen, MARK_WIDTH + (line->level - layout->hidden_levels - 1) * INDENT);
	else
		pl_pen_put(pen, PL_STYLE_DIM, pl_glyph("«", "<"));
	if (pl_line_is_rest(line)) {
		draw_rest(pen, layout, line);
		return;
	}
	if (pl_line_continues(line))
		pl_pen_fill(pen, pen->x + MARK_WIDTH);
	else
		draw_mark(pen, line);
	if (pl_line_continues(line) && period == line->parent->node.weight.period)
		pl_pen_fill(pen, pen->x + SHARE_WIDTH);
	else
		draw_share(pen, layout, period, SHARE_WIDTH - 1);
	layout->text.size = 0;
	pl_put_function_name(&layout->text, line->node.frame);
	name = pl_buffer_string(&layout->text);
	draw_name(pen, name, pl_text_width(name), layout->screen->scroll);
	if (!symbol)
		pl_pen_printf(pen, PL_STYLE_DIM, " in %s", line->node.frame->object->name);
	else if (symbol->file && symbol->line)
		pl_pen_printf(pen, PL_STYLE_DIM, "  %s:%u", pl_basename(symbol->file),
			      symbol->line);
}

/* Keeps the cursor's line in the left third of the screen. */
static u32 levels_to_hide(const struct pl_outline_line *cursor)
{
	u32 most = max(pl_terminal_width() / 3 / INDENT, LEVELS_AT_ONCE + 1);

	return cursor->level > most ? roundup(cursor->level - most, LEVELS_AT_ONCE) : 0;
}

static void draw_lines(struct layout *layout, int y)
{
	struct pl_report_screen *screen = layout->screen;
	int height = pl_report_screen_height(screen);
	struct pl_outline_line *line = pl_outline_top(&screen->outline, height);
	struct pl_pen pen = pl_pen_at(screen->ui->terminal, y);

	if (!line) {
		pl_pen_put(&pen, PL_STYLE_PLAIN, "  No row is left to show. Esc goes back.");
		return;
	}
	layout->hidden_levels = levels_to_hide(screen->outline.cursor);
	for (int i = 0; line && i < height; i++) {
		pen = pl_pen_at(screen->ui->terminal, y + i);
		pen.is_reversed = line == screen->outline.cursor;
		if (line->parent)
			draw_branch(&pen, layout, line);
		else
			draw_row(&pen, layout, line);
		pl_pen_fill(&pen, pen.end);
		line = i + 1 < height ? pl_outline_next(&screen->outline, line) : NULL;
	}
}

static void put_whereabouts(struct pl_buffer *text, const struct pl_frame *frame)
{
	const struct pl_frame_symbol *symbol = frame->symbol;

	if (symbol && symbol->file && symbol->line)
		pl_printf(text, " in %s:%u", symbol->file, symbol->line);
	else if (symbol && symbol->file)
		pl_printf(text, " in %s", symbol->file);
	else if (frame->object->kind != PL_OBJECT_UNKNOWN)
		pl_printf(text, " in %s", frame->object->name);
}

/* The columns may have cut these short. */
static void put_detail(struct pl_buffer *detail, struct layout *layout,
		       const struct pl_outline_line *line)
{
	const struct pl_frame *frame = line->node.frame;

	if (pl_line_is_rest(line)) {
		pl_puts(detail, "Enter lists them");
		return;
	}
	pl_printf(detail, "%" PRIu64 " sample%s: ", line->node.weight.count,
		  pl_plural(line->node.weight.count));
	if (line->parent)
		pl_put_function_name(detail, frame);
	else
		pl_puts(detail, pl_cell_text(&layout->text, layout->screen, line->row,
					  pl_name_key(layout->sort)));
	if (line->parent || pl_view_tells_functions(layout->screen->selection->view))
		put_whereabouts(detail, frame);
}

static void draw_footer(struct layout *layout)
{
	static const char *const usual_hints[] = {
		"?\tkeys", "+\tunfold", "a\tcode", "/\tsearch", "l\tlanguage", "c\tchildren",
		"q\tquit", "g\tcallers", "T\ttime", "t d f\tzoom", NULL
	};
	static const char *const span_hints[] = {
		"Left Right\tmove", "Up Down\twiden, narrow", "Enter\tkeep", "Esc\tcancel", NULL
	};
	struct pl_report_screen *screen = layout->screen;
	struct pl_outline_line *line = pl_outline_current(&screen->outline);
	PL_SCOPED_BUFFER(position);
	PL_SCOPED_BUFFER(detail);

	if (line) {
		put_detail(&detail, layout, line);
		pl_printf(&position, " %u/%zu ", pl_line_row(line)->index + 1,
			  screen->outline.rows.nr);
	}
	pl_footer_draw(screen->ui, pl_buffer_string(&detail),
		       screen->is_choosing_span ? span_hints : usual_hints,
		       pl_buffer_string(&position));
}

void pl_report_screen_draw(void *context)
{
	struct pl_report_screen *screen = context;
	struct layout layout = { .screen = screen, .sort = pl_view_sort(screen->selection->view) };
	int y = pl_report_heading_height(screen);

	choose_numbers(&layout);
	share_room(&layout);
	pl_draw_report_heading(screen);
	draw_titles(&layout, y);
	draw_lines(&layout, y + 1);
	draw_footer(&layout);
	pl_vec_free(&layout.numbers);
	pl_buffer_free(&layout.text);
}
