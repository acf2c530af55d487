// SPDX-License-Identifier: GPL-2.0-only
#include "util/ui/dialogs.h"
#include "util/ui/footer.h"
#include "util/ui/report-screen.h"
#include "util/ui/strip.h"
#include "util/ui/zooms.h"

/* A span starts as this part of the strip. */
#define FIRST_SPAN_PART 8

static int zoom_out_of(struct pl_report_screen *screen, struct pl_zoom *zoom)
{
	pl_selection_zoom_out(screen->selection, zoom);
	return pl_report_screen_add_up(screen);
}

static int zoom_in(struct pl_report_screen *screen, struct pl_zoom zoom)
{
	int err = pl_selection_zoom_in(screen->selection, zoom);

	/* The search has found its row, and would hide all that the zoom is meant to show. */
	screen->search.size = 0;
	return err ?: pl_report_screen_add_up(screen);
}

/* Returns the thread's number plus one, 0 if none was chosen, or -ENOMEM. */
static long choose_thread(struct pl_report_screen *screen, const struct pl_outline_line *line)
{
	const struct pl_selection *selection = screen->selection;
	struct pl_weight *weights __autofree = calloc(selection->views->threads.nr,
						      sizeof(*weights));
	struct pl_keyed *order __autofree = calloc(selection->views->threads.nr, sizeof(*order));
	PL_SCOPED_BUFFER(menu);
	long chosen = 1;
	size_t nr = 0;

	if (!weights || !order)
		return -ENOMEM;
	pl_call_node_by_thread(weights, &line->node, selection);
	for (u32 thread = 0; thread < selection->views->threads.nr; thread++) {
		if (weights[thread].count)
			order[nr++] = (struct pl_keyed){ ~weights[thread].period, thread };
	}
	if (pl_sort_keyed(order, nr))
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++) {
		pl_printf(&menu, "%6.2f%%  ", pl_percent(~order[i].key, line->node.weight.period));
		pl_put_thread_name(&menu, selection, order[i].value);
		pl_putc(&menu, '\n');
	}
	if (nr > 1)
		chosen = pl_choose_line(screen->ui, "The threads of this line", &menu);
	return chosen > 0 ? (long)order[chosen - 1].value + 1 : chosen;
}

/* Says why, and returns NULL, if the line at the cursor is not that of one function. */
static const struct pl_outline_line *line_to_zoom_into(struct pl_report_screen *screen)
{
	const struct pl_outline_line *line = pl_outline_current(&screen->outline);

	if (line && !pl_line_is_rest(line))
		return line;
	pl_say(screen->ui, "There is no function on this line.");
	return NULL;
}

int pl_zoom_into_thread(void *context, int key)
{
	struct pl_report_screen *screen = context;
	struct pl_zoom *old = pl_selection_find_zoom(screen->selection, PL_ZOOM_THREAD);
	const struct pl_outline_line *line;
	long chosen;

	if (old)
		return zoom_out_of(screen, old);
	line = line_to_zoom_into(screen);
	chosen = line ? choose_thread(screen, line) : 0;
	if (chosen <= 0)
		return chosen;
	return zoom_in(screen, (struct pl_zoom){ .kind = PL_ZOOM_THREAD, .thread = chosen - 1 });
}

static int refuse_without_key(struct pl_report_screen *screen, const char *key)
{
	return pl_say(screen->ui, "This zoom needs %s among the keys of --sort.", key);
}

static int zoom_into_frame(struct pl_report_screen *screen, enum pl_zoom_kind kind,
			   const struct pl_frame *frame)
{
	return zoom_in(screen, (struct pl_zoom){ .kind = kind, .frame = frame });
}

int pl_zoom_into_dso(void *context, int key)
{
	struct pl_report_screen *screen = context;
	struct pl_zoom *old = pl_selection_find_zoom(screen->selection, PL_ZOOM_DSO);
	const struct pl_outline_line *line;

	if (old)
		return zoom_out_of(screen, old);
	if (!pl_view_tells_dsos(screen->selection->view))
		return refuse_without_key(screen, "dso");
	line = line_to_zoom_into(screen);
	return line ? zoom_into_frame(screen, PL_ZOOM_DSO, line->node.frame) : 0;
}

int pl_zoom_into_kernel(void *context, int key)
{
	struct pl_report_screen *screen = context;
	struct pl_zoom *old = pl_selection_find_zoom(screen->selection, PL_ZOOM_DSO);

	if (old && !strcmp(old->frame->object->name, PL_KERNEL_NAME))
		return zoom_out_of(screen, old);
	if (!pl_view_tells_dsos(screen->selection->view))
		return refuse_without_key(screen, "dso");
	pl_vec_for_each(frame, &screen->selection->view->hists.classes.firsts) {
		if (strcmp((*frame)->object->name, PL_KERNEL_NAME))
			continue;
		if (old)
			pl_selection_zoom_out(screen->selection, old);
		return zoom_into_frame(screen, PL_ZOOM_DSO, *frame);
	}
	return pl_say(screen->ui, "No row is in the kernel.");
}

int pl_zoom_into_function(void *context, int key)
{
	struct pl_report_screen *screen = context;
	const struct pl_outline_line *line = line_to_zoom_into(screen);

	if (!line)
		return 0;
	if (!line->parent && !pl_view_tells_functions(screen->selection->view))
		return refuse_without_key(screen, "symbol");
	pl_vec_for_each(zoom, &screen->selection->zooms) {
		if (zoom->kind == PL_ZOOM_FUNCTION && pl_zoom_holds(zoom, line->node.frame))
			return zoom_out_of(screen, zoom);
	}
	return zoom_into_frame(screen, PL_ZOOM_FUNCTION, line->node.frame);
}

/* Moves or resizes the span by columns of the strip. Returns false for any other key. */
static bool adjust_span(struct pl_zoom *span, int key)
{
	int width = pl_strip_width();
	int first = pl_bisect(i, width, pl_strip_slot(i + 1) > span->first_slot);
	int size = pl_bisect(i, width, pl_strip_slot(i) >= span->end_slot) - first;

	if (key == PL_PRESS_LEFT || key == PL_PRESS_RIGHT)
		first += key == PL_PRESS_LEFT ? -1 : 1;
	else if (key == PL_PRESS_UP || key == '+')
		size = min(size + 1, width);
	else if (key == PL_PRESS_DOWN || key == '-')
		size = max(size - 1, 1);
	else if (pl_lines_to_move(key, size))
		first += pl_lines_to_move(key, size);
	else
		return false;
	first = max(min(first, width - size), 0);
	span->first_slot = pl_strip_slot(first);
	span->end_slot = pl_strip_slot(first + size);
	return true;
}

/* Returns 1 if the span is to be kept, 0 if not, or -ENOMEM. */
static int steer_span(struct pl_report_screen *screen, struct pl_zoom *span)
{
	int err = pl_report_screen_restart(screen);

	while (!err) {
		int key;

		pl_ui_draw(screen->ui);
		key = pl_terminal_read_key(PL_WAIT_FOR_KEY);
		if (key == PL_PRESS_ENTER || key == 'T')
			return 1;
		if (key == PL_PRESS_ESCAPE || key == 'q' || key == PL_PRESS_HANGUP)
			return 0;
		if (adjust_span(span, key))
			err = pl_report_screen_restart(screen);
	}
	return err;
}

int pl_zoom_into_span(void *context, int key)
{
	struct pl_report_screen *screen = context;
	struct pl_selection *selection = screen->selection;
	struct pl_zoom *span = pl_selection_find_zoom(selection, PL_ZOOM_TIME);
	struct pl_zoom first = {
		.kind = PL_ZOOM_TIME,
		.end_slot = pl_strip_slot(max(pl_strip_width() / FIRST_SPAN_PART, 1)),
	};
	struct pl_zoom old = span ? *span : (struct pl_zoom){};
	int ret;

	if (!pl_slot_start(selection->views->loaded.session, PL_NR_SLOTS))
		return pl_say(screen->ui,
			      "The samples have no times to choose by; record with -T.");
	if (!span && pl_selection_zoom_in(selection, first))
		return -ENOMEM;
	span = pl_selection_find_zoom(selection, PL_ZOOM_TIME);
	screen->is_choosing_span = true;
	ret = steer_span(screen, span);
	screen->is_choosing_span = false;
	if (ret)
		return min(ret, 0);
	if (!old.end_slot)
		return zoom_out_of(screen, span);
	*span = old;
	return pl_report_screen_add_up(screen);
}

int pl_zoom_out(void *context, int key)
{
	struct pl_report_screen *screen = context;

	if (screen->search.size) {
		screen->search.size = 0;
		return pl_report_screen_list(screen);
	}
	if (screen->selection->zooms.nr)
		return zoom_out_of(screen, pl_vec_last(&screen->selection->zooms));
	if (screen->min_percent > 0) {
		screen->min_percent = 0;
		return pl_report_screen_list(screen);
	}
	return pl_say(screen->ui, "This is the whole recording; q quits.");
}
