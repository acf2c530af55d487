// SPDX-License-Identifier: GPL-2.0-only
#include "util/ui/strip.h"

#define LABEL_WIDTH	6
#define NR_HEIGHTS	8
#define NR_TICKS	4

int pl_strip_width(void)
{
	return max(min(pl_terminal_width() - LABEL_WIDTH - 1, PL_NR_SLOTS), 1);
}

u32 pl_strip_slot(int column)
{
	return column * PL_NR_SLOTS / pl_strip_width();
}

/* Some columns have one slot more than others, so a sum would show stripes. */
static double mean_of(const struct pl_slot_sums *activity, int column)
{
	u32 first = pl_strip_slot(column), end = pl_strip_slot(column + 1);
	double sum = 0;

	for (u32 slot = first; slot < end; slot++)
		sum += (double)activity->periods[slot];
	return sum / (end - first);
}

static bool is_in_span(const struct pl_zoom *span, int column)
{
	return pl_strip_slot(column + 1) > span->first_slot && pl_strip_slot(column) <
	       span->end_slot;
}

void pl_strip_draw(struct pl_pen *pen, const char *label, const struct pl_slot_sums *activity,
		   const struct pl_zoom *span, enum pl_style style)
{
	static const char *const bars[NR_HEIGHTS + 1][2] = {
		{ " ", " " }, { "▁", "_" }, { "▂", "." }, { "▃", ":" }, { "▄", "-" },
		{ "▅", "=" }, { "▆", "+" }, { "▇", "*" }, { "█", "#" },
	};
	double highest = 0;

	for (int column = 0; column < pl_strip_width(); column++)
		highest = max(highest, mean_of(activity, column));
	pl_pen_printf(pen, PL_STYLE_DIM, " %-*s", LABEL_WIDTH - 1, label);
	for (int column = 0; column < pl_strip_width(); column++) {
		double mean = mean_of(activity, column);
		int height = mean > 0 ? max((int)(mean / highest * NR_HEIGHTS + 0.5), 1) : 0;

		pl_pen_put(pen, !span || is_in_span(span, column) ? style : PL_STYLE_DIM,
			   pl_glyph(bars[height][0], bars[height][1]));
	}
}

void pl_put_slot_time(struct pl_buffer *out, const struct pl_session *session, u32 slot)
{
	u64 whole = pl_slot_start(session, PL_NR_SLOTS), unit = NSEC_PER_SEC;
	u64 start = pl_slot_start(session, slot);
	int digits = 0;

	for (; unit > 1 && unit * 100 > whole; unit /= 10)
		digits++;
	pl_printf(out, "%.*fs", slot ? digits : 0, (double)start / NSEC_PER_SEC);
}

static void draw_span(struct pl_pen *pen, const struct pl_zoom *span)
{
	for (int column = 0; column < pl_strip_width(); column++) {
		if (!is_in_span(span, column))
			continue;
		pl_pen_fill(pen, LABEL_WIDTH + column);
		pl_pen_put(pen, PL_STYLE_BOLD, pl_glyph("▔", "^"));
	}
}

void pl_strip_draw_axis(struct pl_pen *pen, const struct pl_session *session,
			const struct pl_zoom *span)
{
	PL_SCOPED_BUFFER(time);

	if (span) {
		draw_span(pen, span);
		return;
	}
	pen->end = min(pen->end, LABEL_WIDTH + pl_strip_width());
	pl_put_slot_time(&time, session, PL_NR_SLOTS);
	pl_pen_put_last(pen, PL_STYLE_DIM, pl_buffer_string(&time));
	for (int tick = 0; tick < NR_TICKS; tick++) {
		int column = tick * pl_strip_width() / NR_TICKS;

		time.size = 0;
		pl_put_slot_time(&time, session, pl_strip_slot(column));
		if (pen->x >= LABEL_WIDTH + column ||
		    LABEL_WIDTH + column + (int)time.size >= pen->end)
			continue;
		pl_pen_fill(pen, LABEL_WIDTH + column);
		pl_pen_put(pen, PL_STYLE_DIM, pl_buffer_string(&time));
	}
}
