// SPDX-License-Identifier: GPL-2.0-only
#include "util/ui/report-heading.h"
#include "util/ui/strip.h"

#define STRIP_HEIGHT		3
#define MIN_HEIGHT_FOR_STRIP	16

static bool has_strip(const struct pl_report_screen *screen)
{
	return (pl_terminal_height() >= MIN_HEIGHT_FOR_STRIP || screen->is_choosing_span) &&
	       pl_slot_start(screen->selection->views->loaded.session, PL_NR_SLOTS);
}

static bool is_narrowed(const struct pl_report_screen *screen)
{
	return screen->selection->zooms.nr || screen->search.size || screen->min_percent > 0;
}

int pl_report_heading_height(const struct pl_report_screen *screen)
{
	return 1 + has_strip(screen) * STRIP_HEIGHT + is_narrowed(screen) +
	       !!screen->selection->view->doings;
}

static void draw_title(const struct pl_report_screen *screen)
{
	const struct pl_selection *selection = screen->selection;
	const struct pl_profile_event *event = pl_selected_event(selection);
	struct pl_pen pen = pl_pen_at(screen->ui->terminal, 0);
	const char *tree = " tree: callers ";

	if (screen->outline.direction == PL_CALLEES)
		tree = selection->children ? " tree: callees " : " tree: from the top ";
	pen.is_reversed = true;
	pl_pen_put_last(&pen, PL_STYLE_PLAIN, selection->views->has_chains ? tree : "");
	pl_pen_printf(&pen, PL_STYLE_BOLD, " %" PRIu64 " sample%s of %s", event->total.count,
		      pl_plural(event->total.count), event->name);
	pl_pen_put(&pen, PL_STYLE_PLAIN, " in ");
	pl_pen_put_both_ends(&pen, PL_STYLE_PLAIN, selection->views->loaded.session->rec.file.path);
	pl_pen_fill(&pen, pen.end);
}

static void draw_strip(struct pl_report_screen *screen)
{
	const struct pl_selection *selection = screen->selection;
	const struct pl_zoom *span = pl_selection_find_zoom(selection, PL_ZOOM_TIME);
	const struct pl_outline_line *line = pl_outline_current(&screen->outline);
	struct pl_pen pen = pl_pen_at(screen->ui->terminal, 1);
	struct pl_slot_sums of_line = {};

	if (line && !pl_line_is_rest(line))
		pl_call_node_activity(&of_line, &line->node, selection);
	pl_strip_draw(&pen, "Line", &of_line, span, PL_STYLE_WARM);
	pen = pl_pen_at(screen->ui->terminal, 2);
	pl_strip_draw(&pen, "All", &selection->activity, span, PL_STYLE_ACCENT);
	pen = pl_pen_at(screen->ui->terminal, 3);
	pl_strip_draw_axis(&pen, selection->views->loaded.session, span);
}

static void put_zoom(struct pl_buffer *text, const struct pl_selection *selection,
		     const struct pl_zoom *zoom)
{
	switch (zoom->kind) {
	case PL_ZOOM_THREAD:
		pl_puts(text, "thread ");
		pl_put_thread_name(text, selection, zoom->thread);
		break;
	case PL_ZOOM_DSO:
		pl_puts(text, "dso ");
		pl_puts_safe(text, zoom->frame->object->name);
		break;
	case PL_ZOOM_FUNCTION:
		pl_puts(text, "function ");
		pl_put_function_name(text, zoom->frame);
		break;
	case PL_ZOOM_TIME:
	default:
		pl_put_slot_time(text, selection->views->loaded.session, zoom->first_slot);
		pl_puts(text, " to ");
		pl_put_slot_time(text, selection->views->loaded.session, zoom->end_slot);
	}
}

static void draw_narrowing(struct pl_report_screen *screen, struct pl_buffer *text, int y)
{
	const struct pl_selection *selection = screen->selection;
	struct pl_pen pen = pl_pen_at(screen->ui->terminal, y);
	u64 all = pl_selected_event(selection)->total.period;

	if (selection->zooms.nr) {
		text->size = 0;
		pl_printf(text, " %.2f%% of all%s ", pl_percent(selection->total.period, all),
			  screen->is_absolute ? "" : ", shown as 100%");
		pl_pen_put_last(&pen, PL_STYLE_PLAIN, pl_buffer_string(text));
	}
	text->size = 0;
	pl_vec_for_each(zoom, &selection->zooms) {
		pl_puts(text, text->size ? " > " : " Zoom: ");
		put_zoom(text, selection, zoom);
	}
	if (screen->search.size)
		pl_printf(text, "%s Search: %s", text->size ? ";" : "",
			  pl_buffer_string(&screen->search));
	if (screen->min_percent > 0)
		pl_printf(text, "%s Limit: %g%%", text->size ? ";" : "", screen->min_percent);
	pl_pen_put_both_ends(&pen, PL_STYLE_ACCENT, pl_buffer_string(text));
}

/* The largest parts come first, and only those that fit. */
static void draw_time_split(const struct pl_report_screen *screen, int y)
{
	struct pl_time_split split = screen->selection->split;
	struct pl_pen pen = pl_pen_at(screen->ui->terminal, y);
	u64 whole = pl_report_screen_whole(screen);

	pl_pen_put_last(&pen, PL_STYLE_DIM, " i: more ");
	pl_pen_printf(&pen, PL_STYLE_ACCENT, " %.0f%% functions",
		      pl_percent(pl_time_in_functions(&split), whole));
	if (split.tiers[PL_TIER_INTERPRETED])
		pl_pen_printf(&pen, PL_STYLE_ACCENT, " (%.0f%% interpreted)",
			      pl_percent(split.tiers[PL_TIER_INTERPRETED], whole));
	for (;;) {
		int largest = 0;
		double percent;
		char text[64];

		for (int activity = 1; activity < PL_NR_ACTIVITIES; activity++) {
			if (split.elsewhere[activity] > split.elsewhere[largest])
				largest = activity;
		}
		percent = pl_percent(split.elsewhere[largest], whole);
		snprintf(text, sizeof(text), ", %.0f%% %s", percent, pl_activity_name(largest));
		if (percent < 1 || pl_text_width(text) > pen.end - pen.x)
			return;
		pl_pen_put(&pen, PL_STYLE_ACCENT, text);
		split.elsewhere[largest] = 0;
	}
}

void pl_draw_report_heading(struct pl_report_screen *screen)
{
	PL_SCOPED_BUFFER(text);

	draw_title(screen);
	if (has_strip(screen))
		draw_strip(screen);
	if (is_narrowed(screen))
		draw_narrowing(screen, &text, 1 + has_strip(screen) * STRIP_HEIGHT);
	if (screen->selection->view->doings)
		draw_time_split(screen, pl_report_heading_height(screen) - 1);
}
