// SPDX-License-Identifier: GPL-2.0-only
#include "util/output/percent.h"
#include "util/output/report/summary.h"
#include "util/ui/annotation.h"
#include "util/ui/bindings.h"
#include "util/ui/dialogs.h"
#include "util/ui/footer.h"
#include "util/ui/report-rows.h"
#include "util/ui/report.h"
#include "util/ui/zooms.h"

#define SCROLL_STEP 16

static int refuse_without_chains(struct pl_report_screen *screen)
{
	return pl_say(screen->ui, "The samples have no call chains; record with -g.");
}

static int move(void *context, int key)
{
	struct pl_report_screen *screen = context;

	pl_outline_move(&screen->outline, pl_lines_to_move(key, pl_report_screen_height(screen)));
	return screen->outline.err;
}

/* As in perf, Left zooms out once the names are back at their start. */
static int scroll(void *context, int key)
{
	struct pl_report_screen *screen = context;

	if (key == PL_PRESS_LEFT && !screen->scroll)
		return pl_zoom_out(screen, key);
	screen->scroll += key == PL_PRESS_LEFT ? -SCROLL_STEP : SCROLL_STEP;
	return 0;
}

static int annotate(void *context, int key)
{
	struct pl_report_screen *screen = context;
	const struct pl_outline_line *line = pl_outline_current(&screen->outline);

	if (!line || pl_line_is_rest(line))
		return pl_say(screen->ui, "There is no function on this line.");
	if (!line->parent && !pl_view_tells_functions(screen->selection->view))
		return pl_say(screen->ui, "These rows are not functions; add symbol to --sort.");
	return pl_browse_function(screen->ui, screen->selection, screen->lister, line->node.frame);
}

static int toggle_fold(void *context, int key)
{
	struct pl_report_screen *screen = context;

	if (!screen->selection->views->has_chains)
		return key == PL_PRESS_ENTER ? annotate(screen,
							key) : refuse_without_chains(screen);
	if (!screen->outline.cursor || pl_outline_toggle(&screen->outline, key == 'e'))
		return screen->outline.err;
	if (screen->outline.direction == PL_CALLERS)
		return pl_say(screen->ui, "No sample has a caller of this function.");
	return pl_say(screen->ui, "No sample is in a callee; g shows callers, and a the code.");
}

static int fold_branch(void *context, int key)
{
	struct pl_report_screen *screen = context;

	if (screen->outline.cursor)
		pl_outline_fold_branch(&screen->outline);
	return screen->outline.err;
}

static int fold_all(void *context, int key)
{
	struct pl_report_screen *screen = context;

	if (!screen->selection->views->has_chains)
		return refuse_without_chains(screen);
	if (screen->outline.cursor)
		pl_outline_set_all(&screen->outline, key == 'E');
	return screen->outline.err;
}

static int turn_tree(void *context, int key)
{
	struct pl_report_screen *screen = context;
	struct pl_outline *outline = &screen->outline;
	int err;

	if (!screen->selection->views->has_chains)
		return refuse_without_chains(screen);
	outline->direction = outline->direction == PL_CALLERS ? PL_CALLEES : PL_CALLERS;
	err = pl_report_screen_list(screen);
	/* Whoever turns the tree wants to see it. */
	if (!err && outline->cursor)
		pl_outline_toggle(outline, false);
	return err ?: outline->err;
}

/* As in the text, the order goes with children unless -g gave one. */
static enum pl_direction first_direction(const struct pl_report_screen *screen)
{
	enum pl_graph_order order = screen->options->graph.order;

	if (order == PL_ORDER_DEFAULT)
		return screen->selection->children ? PL_CALLEES : PL_CALLERS;
	return order == PL_ORDER_CALLER ? PL_CALLEES : PL_CALLERS;
}

static int toggle_children(void *context, int key)
{
	struct pl_report_screen *screen = context;

	if (!screen->selection->views->has_chains)
		return refuse_without_chains(screen);
	screen->selection->children = !screen->selection->children;
	screen->outline.direction = first_direction(screen);
	return pl_report_screen_restart(screen);
}

static int toggle_lang(void *context, int key)
{
	struct pl_report_screen *screen = context;
	struct pl_selection *selection = screen->selection;
	const struct pl_views *views = selection->views;

	if (!views->by_lang.facts)
		return pl_say(screen->ui,
			      "With --focus, --ignore, --hide or --max-stack, --lang stays on.");
	selection->view = selection->view == &views->by_lang ? &views->recorded : &views->by_lang;
	return pl_report_screen_restart(screen);
}

static int show_time_split(void *context, int key)
{
	struct pl_report_screen *screen = context;
	struct pl_profile_event event = {
		.total.period = pl_report_screen_whole(screen),
		.split = screen->selection->split,
	};
	PL_SCOPED_BUFFER(comment);
	PL_SCOPED_BUFFER(text);

	if (!screen->selection->view->doings)
		return pl_say(screen->ui, "The time is split by language only; press l first.");
	/* The text report has these lines as a comment, under a title. */
	pl_report_put_time_split(&comment, &event);
	for (const char *line = pl_buffer_string(&comment); (line = strstr(line, "\n# ")); line++)
		pl_printf(&text, "%.*s\n", (int)strcspn(line + 3, "\n"), line + 3);
	return pl_buffer_status(&comment) ?: pl_show_text(screen->ui, "Where the time went", &text);
}

static int switch_event(void *context, int key)
{
	struct pl_report_screen *screen = context;
	struct pl_selection *selection = screen->selection;
	const struct pl_profile_events *events = &selection->views->loaded.events;

	for (size_t step = 1; step < events->nr; step++) {
		size_t distance = key == PL_PRESS_TAB ? step : events->nr - step;
		u32 event = (selection->event + distance) % events->nr;

		if (events->at[event].total.count) {
			selection->event = event;
			return pl_report_screen_restart(screen);
		}
	}
	return pl_say(screen->ui, "No other event has samples.");
}

static int list_from_top(void *context)
{
	struct pl_report_screen *screen = context;

	screen->outline.cursor = NULL;
	return pl_report_screen_list(screen);
}

static int search(void *context, int key)
{
	struct pl_report_screen *screen = context;
	int ret;

	screen->search.size = 0;
	ret = pl_report_screen_list(screen);
	ret = ret ?: pl_prompt(screen->ui, "Search", &screen->search, list_from_top);
	if (ret)
		return min(ret, 0);
	screen->search.size = 0;
	return pl_report_screen_list(screen);
}

static int ask_for_limit(void *context, int key)
{
	struct pl_report_screen *screen = context;
	struct pl_diag diag = {};
	PL_SCOPED_BUFFER(text);
	double percent = 0;
	int ret = pl_prompt(screen->ui, "Least percentage of a row", &text, NULL);

	if (ret <= 0)
		return ret;
	if (text.size && pl_percent_parse(&percent, pl_buffer_string(&text), text.size, &diag))
		return pl_say(screen->ui, "%s.", diag.error.text);
	screen->min_percent = percent;
	return pl_report_screen_list(screen);
}

static int toggle_whole(void *context, int key)
{
	struct pl_report_screen *screen = context;

	screen->is_absolute = !screen->is_absolute;
	pl_say(screen->ui, "In a zoom, shares are now of %s samples.",
	       screen->is_absolute ? "all" : "its own");
	return pl_report_screen_list(screen);
}

static const struct pl_binding bindings[] = {
	{ PL_MOVING_KEYS, "Up Down", "Move; so do PgUp, PgDn, Space, Home and End", move },
	{ { PL_PRESS_LEFT, PL_PRESS_RIGHT }, "Left Right", "Scroll long names", scroll },
	{ { PL_PRESS_ENTER, '+' }, "Enter +", "Unfold or fold one level of the call tree",
	  toggle_fold },
	{ { 'e' }, "e", "Unfold or fold all that is heavy below this line", toggle_fold },
	{ { '-' }, "-", "Fold the branch that this line is in", fold_branch },
	{ { 'E', 'C' }, "E C", "Unfold all rows; fold all rows", fold_all },
	{ { 'a' }, "a", "Annotate this function", annotate, true },
	{ { 'g' }, "g", "Turn the tree: to the callers, or to the callees", turn_tree, true },
	{ { 'c' }, "c", "Count callees' samples for their callers, or not", toggle_children, true },
	{ { 'l' }, "l", "Show the program in its own language, or not", toggle_lang, true },
	{ { 'i' }, "i", "Split that time among tiers and the runtime", show_time_split },
	{ { PL_PRESS_TAB, PL_PRESS_BACK_TAB }, "Tab", "Switch the event", switch_event },
	{ { '/' }, "/", "List only the rows whose name holds some text", search, true },
	{ { 't' }, "t", "Zoom into a thread of this line", pl_zoom_into_thread, true },
	{ { 'd' }, "d", "Zoom into this line's dso", pl_zoom_into_dso, true },
	{ { 'k' }, "k", "Zoom into the kernel", pl_zoom_into_kernel, true },
	{ { 'f' }, "f", "Zoom into the samples that pass through this function",
	  pl_zoom_into_function, true },
	{ { 'T' }, "T", "Zoom into a span of time", pl_zoom_into_span, true },
	{ { PL_PRESS_ESCAPE }, "Esc", "End the search, or the last zoom", pl_zoom_out },
	{ { 'F' }, "F", "Show shares of all samples, or of the zoom's", toggle_whole },
	{ { 'L' }, "L", "Set the least percentage of a row", ask_for_limit },
	{}
};

int pl_browse_report(struct pl_ui *ui, const struct pl_views *views,
		     const struct pl_report_options *options, bool by_lang)
{
	struct pl_session *session = views->loaded.session;
	struct pl_selection selection __cleanup(pl_selection_free) = {};
	struct pl_report_screen screen = {
		.ui = ui,
		.selection = &selection,
		.options = options,
		.lister = pl_lister_new(session, &options->annotate),
		.outline.selection = &selection,
		.min_percent = options->min_percent,
	};
	struct pl_painter painter = { .draw = pl_report_screen_draw, .context = &screen };
	int err = screen.lister ? pl_selection_init(&selection, views) : -ENOMEM;

	selection.children = views->has_chains && options->children && !options->mem_mode;
	if (by_lang && views->by_lang.facts)
		selection.view = &views->by_lang;
	else if (!by_lang && pl_session_has_jit_code(session))
		pl_say(ui, "Press l for the program's own functions%s.",
		       selection.children ? ", and c for the hottest" : "");
	screen.outline.direction = first_direction(&screen);
	err = err ?: pl_report_screen_add_up(&screen);
	err = err ?: pl_run_screen(ui, painter, bindings);
	pl_outline_clear(&screen.outline);
	pl_buffer_free(&screen.search);
	pl_lister_free(screen.lister);
	return err ?: screen.outline.err;
}
