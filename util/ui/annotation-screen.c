// SPDX-License-Identifier: GPL-2.0-only
#include "util/output/annotate/brief.h"
#include "util/ui/annotation-screen.h"
#include "util/ui/footer.h"

#define HEADING_HEIGHT	3
#define FIGURE_WIDTH	8
#define PERIOD_WIDTH	12
#define NUMBER_WIDTH	6

struct layout {
	struct pl_annotation_screen *screen;
	const struct pl_compilation *sums;
	int figure_width, address_width;
	/* The lines from the jump at the cursor to its target; both are -1 without one. */
	long jump_from, jump_to;
	struct pl_buffer text;
};

int pl_annotation_screen_height(const struct pl_annotation_screen *screen)
{
	return max(pl_terminal_height() - HEADING_HEIGHT - pl_footer_height(screen->ui), 1);
}

static void draw_heading(const struct layout *layout)
{
	const struct pl_annotation_screen *screen = layout->screen;
	const struct pl_compilation *shown = layout->sums;
	u64 whole = screen->selection->total.period;
	struct pl_pen pen = pl_pen_at(screen->ui->terminal, 0);
	PL_SCOPED_BUFFER(name);

	pl_puts_safe(&name,
		     screen->is_source_alone ? shown->frame->symbol->name : screen->listing.name);
	pl_puts(&name, " in ");
	pl_puts_safe(&name, screen->listing.frame->object->name);
	pen.is_reversed = true;
	pl_pen_fill(&pen, 1);
	pl_pen_put_both_ends(&pen, PL_STYLE_BOLD, pl_buffer_string(&name));
	pl_pen_fill(&pen, pen.end);

	pen = pl_pen_at(screen->ui->terminal, 1);
	pl_pen_printf(&pen, PL_STYLE_PLAIN, " Self %.2f%% (%" PRIu64 " sample%s)",
		      pl_percent(shown->self.period, whole), shown->self.count,
		      pl_plural(shown->self.count));
	if (shown->calls.count)
		pl_pen_printf(&pen, PL_STYLE_PLAIN, ", calls %.2f%% (%" PRIu64 ")",
			      pl_percent(shown->calls.period, whole), shown->calls.count);
	if (screen->compilations.nr > 1 && screen->is_source_alone)
		pl_pen_printf(&pen, PL_STYLE_ACCENT, "; all %zu compilations",
			      screen->compilations.nr);
	else if (screen->compilations.nr > 1)
		pl_pen_printf(&pen, PL_STYLE_ACCENT, "; compilation %td of %zu (< >)",
			      shown - screen->compilations.at + 1, screen->compilations.nr);
}

static void draw_titles(const struct layout *layout)
{
	static const char *const units[PL_NR_FIGURES] = {
		[PL_FIGURE_PERCENT]	= "each column sums to 100% ",
		[PL_FIGURE_PERIOD]	= "periods ",
		[PL_FIGURE_SAMPLES]	= "samples ",
	};
	const struct pl_annotation_screen *screen = layout->screen;
	struct pl_pen pen = pl_pen_at(screen->ui->terminal, HEADING_HEIGHT - 1);
	bool is_global = screen->is_global && screen->figure == PL_FIGURE_PERCENT;

	pl_pen_printf(&pen, PL_STYLE_BOLD, "%*s", layout->figure_width, "Self");
	if (layout->sums->calls.count)
		pl_pen_printf(&pen, PL_STYLE_BOLD, "%*s", layout->figure_width, "Calls");
	pl_pen_put_last(&pen, PL_STYLE_DIM,
			is_global ? "% of all samples " : units[screen->figure]);
}

static void draw_figure(struct pl_pen *pen, const struct layout *layout, struct pl_weight weight,
			struct pl_weight of_function)
{
	const struct pl_annotation_screen *screen = layout->screen;
	struct pl_weight whole = screen->is_global ? screen->selection->total : of_function;
	double percent = pl_percent(weight.period, whole.period);
	enum pl_style style = pl_style_of_percent(percent);

	if (!weight.count)
		pl_pen_fill(pen, pen->x + layout->figure_width);
	else if (screen->figure == PL_FIGURE_PERCENT)
		pl_pen_printf(pen, style, "%*.2f", layout->figure_width, percent);
	else
		pl_pen_printf(pen, style, "%*" PRIu64, layout->figure_width,
			      screen->figure == PL_FIGURE_PERIOD ? weight.period : weight.count);
}

static const char *jump_mark(const struct layout *layout, long index)
{
	long first = min(layout->jump_from, layout->jump_to);
	long last = max(layout->jump_from, layout->jump_to);

	if (index < first || index > last || first == last)
		return " ";
	if (index == first)
		return pl_glyph("┌", ",");
	return index == last ? pl_glyph("└", "`") : pl_glyph("│", "|");
}

static void draw_address(struct pl_pen *pen, const struct layout *layout,
			 const struct pl_listed *listed)
{
	const struct pl_annotation_screen *screen = layout->screen;
	u64 address = screen->listing.address;

	pl_pen_printf(pen, listed->is_jumped_to ? PL_STYLE_BOLD : PL_STYLE_DIM, "%*" PRIx64 ": ",
		      layout->address_width, listed->offset + screen->is_verbatim * address);
	pl_pen_printf(pen, PL_STYLE_PLAIN, "%s ",
		      pl_flow_arrow(listed, address, pl_terminal_has_unicode()));
}

/* The samples know where a call through a register went. */
static void draw_callee(struct pl_pen *pen, const struct layout *layout,
			const struct pl_listed *listed)
{
	const struct pl_annotation_screen *screen = layout->screen;
	const struct pl_site *call = screen->main_calls[listed - screen->listing.instructions.at];

	if (call && call->key.callee->symbol && !listed->target.name)
		pl_pen_printf(pen, PL_STYLE_DIM, "  %s %s", pl_glyph("→", "->"),
			      call->key.callee->symbol->name);
}

static void draw_line(struct pl_pen *pen, struct layout *layout, long index)
{
	static const enum pl_style styles[] = {
		[PL_LINE_INSTRUCTION]	= PL_STYLE_PLAIN,
		[PL_LINE_PLACE]		= PL_STYLE_ACCENT,
		[PL_LINE_FOLD]		= PL_STYLE_DIM,
		[PL_LINE_SOURCE]	= PL_STYLE_PLAIN,
		[PL_LINE_FILE]		= PL_STYLE_ACCENT,
		[PL_LINE_GAP]		= PL_STYLE_DIM,
	};
	const struct pl_annotation_screen *screen = layout->screen;
	const struct pl_code_line *line = &screen->lines.at[index];
	int scroll = screen->scroll;

	if (line->kind == PL_LINE_SOURCE && !line->is_missing)
		scroll += screen->indentation;
	draw_figure(pen, layout, line->self, layout->sums->self);
	if (layout->sums->calls.count)
		draw_figure(pen, layout, line->calls, layout->sums->calls);
	pl_pen_printf(pen, PL_STYLE_BOLD, " %s", jump_mark(layout, index));
	if (line->kind == PL_LINE_INSTRUCTION)
		draw_address(pen, layout, line->listed);
	else if (line->kind == PL_LINE_SOURCE && line->file)
		pl_pen_printf(pen, PL_STYLE_DIM, "%*u  ", NUMBER_WIDTH, line->number);
	layout->text.size = 0;
	if (pl_put_code_line(&layout->text, line, &screen->listing, screen->lister,
			     !screen->is_verbatim))
		pl_say(screen->ui, "Out of memory.");
	pl_pen_put(pen, styles[line->kind],
		   pl_text_after(pl_buffer_string(&layout->text), scroll));
	if (line->kind == PL_LINE_INSTRUCTION)
		draw_callee(pen, layout, line->listed);
	pl_pen_fill(pen, pen->end);
}

static void find_jump(struct layout *layout)
{
	const struct pl_annotation_screen *screen = layout->screen;
	const struct pl_code_line *line = &screen->lines.at[screen->cursor];
	const struct pl_listing *listing = &screen->listing;
	const struct pl_listed *target;

	if (line->kind != PL_LINE_INSTRUCTION || line->listed->flow != PL_FLOW_JUMP)
		return;
	target = pl_listing_at(listing, line->listed->target.address - listing->address);
	layout->jump_from = screen->cursor;
	layout->jump_to = pl_find_code_line(&screen->lines, target);
}

static void draw_footer(struct layout *layout)
{
	static const char *const hints[] = {
		"?\tkeys", "Tab\tnext hot spot", "Enter\tfollow", "S\tsource", "Esc\tback",
		"z\tfold cold code", "/\tsearch", NULL
	};
	const struct pl_annotation_screen *screen = layout->screen;
	const struct pl_code_line *line = &screen->lines.at[screen->cursor];
	struct pl_code_line place = *line;
	PL_SCOPED_BUFFER(position);

	layout->text.size = 0;
	/* The source line of an instruction may have scrolled out of view. */
	place.kind = PL_LINE_PLACE;
	if (line->file && line->kind == PL_LINE_INSTRUCTION)
		pl_put_code_line(&layout->text, &place, &screen->listing, screen->lister, true);
	else if (line->file && line->number && line->kind != PL_LINE_FOLD)
		pl_printf(&layout->text, "%s:%u", line->file, line->number);
	pl_printf(&position, " %ld/%zu ", screen->cursor + 1, screen->lines.nr);
	pl_footer_draw(screen->ui, pl_buffer_string(&layout->text), hints,
		       pl_buffer_string(&position));
}

void pl_annotation_screen_draw(void *context)
{
	struct pl_annotation_screen *screen = context;
	const struct pl_listing *listing = &screen->listing;
	u64 last_address = listing->frame->size + screen->is_verbatim * listing->address;
	long height = pl_annotation_screen_height(screen), nr = screen->lines.nr;
	struct layout layout = {
		.screen = screen,
		.sums = screen->is_source_alone ? &screen->all : screen->shown,
		.figure_width = screen->figure == PL_FIGURE_PERIOD ? PERIOD_WIDTH : FIGURE_WIDTH,
		.address_width = snprintf(NULL, 0, "%" PRIx64, last_address) + 1,
		.jump_from = -1,
		.jump_to = -1,
	};

	screen->top = max(min(screen->top, screen->cursor), screen->cursor + 1 - height);
	screen->top = max(min(screen->top, nr - height), 0);
	find_jump(&layout);
	draw_heading(&layout);
	draw_titles(&layout);
	for (long index = screen->top; index < min(screen->top + height, nr); index++) {
		struct pl_pen pen = pl_pen_at(screen->ui->terminal,
					      HEADING_HEIGHT + index - screen->top);

		pen.is_reversed = index == screen->cursor;
		draw_line(&pen, &layout, index);
	}
	draw_footer(&layout);
	pl_buffer_free(&layout.text);
}
