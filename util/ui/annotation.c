// SPDX-License-Identifier: GPL-2.0-only
#include "util/ui/annotation.h"
#include "util/ui/bindings.h"
#include "util/ui/compilations.h"
#include "util/ui/dialogs.h"
#include "util/ui/footer.h"

#define SCROLL_STEP 16

static const struct pl_code_line *current(const struct pl_annotation_screen *screen)
{
	return &screen->lines.at[screen->cursor];
}

/* A line that is out of view, or at its edge, comes to the middle. */
static void go_to_line(struct pl_annotation_screen *screen, long index)
{
	long height = pl_annotation_screen_height(screen);

	screen->cursor = index;
	if (index <= screen->top + 1 || index >= screen->top + height - 2)
		screen->top = index - height / 2;
}

static int find_indentation(struct pl_annotation_screen *screen)
{
	PL_SCOPED_BUFFER(text);
	size_t least = SIZE_MAX;

	pl_vec_for_each(line, &screen->lines) {
		size_t size;

		text.size = 0;
		if (line->kind != PL_LINE_SOURCE || line->is_missing)
			continue;
		if (pl_put_code_line(&text, line, &screen->listing, screen->lister, true))
			return -ENOMEM;
		size = strspn(pl_buffer_string(&text), " ");
		if (size < text.size)
			least = min(least, size);
	}
	screen->indentation = least == SIZE_MAX ? 0 : least;
	return 0;
}

static int list_lines(struct pl_annotation_screen *screen)
{
	if (!screen->is_source_alone)
		return pl_list_instructions(&screen->lines, &screen->listing,
					    !screen->hides_source);
	return pl_list_source(&screen->lines, &screen->merged, screen->lister) ?:
	       find_indentation(screen);
}

/* The hottest of the shown instructions that are from the line of @other; or else the first. */
static const struct pl_listed *instruction_on_line(const struct pl_listing *listing,
						   const struct pl_listed *other)
{
	const struct pl_listed *found = NULL;

	pl_vec_for_each(listed, &listing->instructions) {
		if (pl_listed_share_line(listed, other) &&
		    (!found || listed->self.period > found->self.period))
			found = listed;
	}
	return found ?: listing->instructions.at;
}

/* After a change of what is shown. The cursor keeps its instruction and its place on the screen. */
static int list_again(struct pl_annotation_screen *screen)
{
	long y = screen->cursor - screen->top, index = screen->cursor;
	const struct pl_listed *listed;

	while (index + 1 < (long)screen->lines.nr && !screen->lines.at[index].listed)
		index++;
	listed = screen->lines.at[index].listed ?: screen->listing.instructions.at;
	if (screen->lines.at[index].kind == PL_LINE_SOURCE)
		listed = instruction_on_line(&screen->listing, listed);
	if (list_lines(screen))
		return -ENOMEM;
	screen->cursor = pl_find_code_line(&screen->lines, listed);
	screen->top = screen->cursor - y;
	return 0;
}

static void fold_as_asked(struct pl_annotation_screen *screen)
{
	pl_vec_for_each(listed, &screen->listing.instructions)
		listed->is_folded = false;
	if (screen->is_folded)
		pl_listing_fold(&screen->listing, PL_DEFAULT_FOLD_CONTEXT);
}

/* Lines that only have calls rank below all that have samples of their own. */
static int hottest_first(const void *left, const void *right)
{
	const struct pl_code_line *a = *(const struct pl_code_line *const *)left;
	const struct pl_code_line *b = *(const struct pl_code_line *const *)right;
	int order = cmp_int(b->self.period, a->self.period);

	order = order ?: cmp_int(b->calls.period, a->calls.period);
	return order ?: cmp_int(a, b);
}

static int go_to_hot_spot(void *context, int key)
{
	struct pl_annotation_screen *screen = context;
	PL_SCOPED_VEC(const struct pl_code_line *, spots);
	size_t rank = 0;

	pl_vec_for_each(line, &screen->lines) {
		if ((line->self.count || line->calls.count) && pl_vec_push(&spots, line))
			return -ENOMEM;
	}
	pl_vec_sort(&spots, hottest_first);
	for (size_t i = 0; key != 'H' && i < spots.nr; i++) {
		if (spots.at[i] == current(screen))
			rank = (i + (key == PL_PRESS_TAB ? 1 : spots.nr - 1)) % spots.nr;
	}
	if (!spots.nr)
		return 0;
	go_to_line(screen, spots.at[rank] - screen->lines.at);
	return pl_say(screen->ui, "Hot spot %zu of %zu", rank + 1, spots.nr);
}

static bool has_source(const struct pl_listing *listing)
{
	pl_vec_for_each(listed, &listing->instructions) {
		if (listed->file)
			return true;
	}
	return false;
}

/*
 * Shows the first compilation that has code, among @nr that lie @step apart from @index on. Returns
 * 1, or 0 after telling the user why none has, or -ENOMEM.
 */
static int show_compilation(struct pl_annotation_screen *screen, size_t index, size_t step,
			    size_t nr)
{
	PL_SCOPED_BUFFER(obstacle);
	int ret = 0;

	for (; !ret && nr; nr--, index += step) {
		index %= screen->compilations.nr;
		ret = pl_load_compilation(screen, &screen->compilations.at[index], &obstacle);
	}
	if (ret <= 0)
		return ret ?: pl_show_text(screen->ui, "No code", &obstacle);
	screen->is_source_alone = false;
	screen->jumps.nr = 0;
	screen->cursor = 0;
	screen->top = 0;
	fold_as_asked(screen);
	if (list_lines(screen) || go_to_hot_spot(screen, 'H'))
		return -ENOMEM;
	screen->ui->message.size = 0;
	if (obstacle.size)
		pl_say(screen->ui, "Skipped %s", pl_buffer_string(&obstacle));
	return 1;
}

static int switch_compilation(void *context, int key)
{
	struct pl_annotation_screen *screen = context;
	size_t nr = screen->compilations.nr, index = screen->shown - screen->compilations.at;
	size_t step = key == '>' ? 1 : nr - 1;

	if (nr == 1)
		return pl_say(screen->ui, "No other compilation of this function has samples.");
	return min(show_compilation(screen, index + step, step, nr - 1), 0);
}

static int move(void *context, int key)
{
	struct pl_annotation_screen *screen = context;
	long distance = pl_lines_to_move(key, pl_annotation_screen_height(screen));

	screen->cursor = max(min(screen->cursor + distance, (long)screen->lines.nr - 1), 0);
	if (labs(distance) > 1)
		screen->top += distance;
	return 0;
}

static int scroll(void *context, int key)
{
	struct pl_annotation_screen *screen = context;

	screen->scroll = max(screen->scroll + (key == '[' ? -SCROLL_STEP : SCROLL_STEP), 0);
	return 0;
}

static int open_fold(struct pl_annotation_screen *screen, const struct pl_code_line *fold)
{
	struct pl_listed *first = pl_listing_at(&screen->listing, fold->listed->offset);

	for (u32 i = 0; i < fold->number; i++)
		first[i].is_folded = false;
	return list_again(screen);
}

static int go_to_instruction(struct pl_annotation_screen *screen, const struct pl_listed *listed)
{
	size_t index = pl_find_code_line(&screen->lines, listed);

	if (screen->lines.at[index].kind == PL_LINE_FOLD &&
	    open_fold(screen, &screen->lines.at[index]))
		return -ENOMEM;
	go_to_line(screen, pl_find_code_line(&screen->lines, listed));
	return 0;
}

struct callee {
	const struct pl_frame_symbol *symbol;
	const struct pl_frame *frame;
	u64 period;
};

static int heaviest_first(const void *left, const void *right)
{
	const struct callee *a = left, *b = right;

	return cmp_int(b->period, a->period) ?: strcmp(a->symbol->name, b->symbol->name);
}

static bool is_on_line(const struct pl_annotation_screen *screen, const struct pl_site *site,
		       const struct pl_code_line *line)
{
	size_t number = pl_table_number(&screen->sites, site);

	if (line->kind == PL_LINE_SOURCE)
		return pl_listed_share_line(&screen->merged.instructions.at[number], line->listed);
	return pl_instruction_of_site(screen, site) == line->listed;
}

/*
 * Sets *@chosen to one of the functions that samples show the line to call, unless there is none.
 */
static int choose_callee(struct pl_annotation_screen *screen, const struct pl_code_line *line,
			 const struct pl_frame **chosen, size_t *nr)
{
	struct pl_table callees __cleanup(pl_table_free) = PL_TABLE(struct callee, symbol);
	PL_SCOPED_BUFFER(menu);
	struct callee *all;
	long number = 1;

	pl_table_for_each(struct pl_site, site, &screen->sites) {
		const struct pl_frame *frame = site->key.callee;
		struct callee *callee;

		if (!frame || !frame->symbol || !is_on_line(screen, site, line))
			continue;
		callee = pl_table_add(&callees, &frame->symbol);
		if (!callee)
			return -ENOMEM;
		callee->frame = frame;
		callee->period += site->weight.period;
	}
	*nr = callees.nr;
	if (!callees.nr)
		return 0;
	all = pl_table_at(&callees, 0);
	qsort(all, callees.nr, sizeof(*all), heaviest_first);
	for (size_t i = 0; i < callees.nr; i++) {
		pl_printf(&menu, "%6.2f%%  ", pl_percent(all[i].period, line->calls.period));
		pl_puts_safe(&menu, all[i].symbol->name);
		pl_putc(&menu, '\n');
	}
	if (callees.nr > 1)
		number = pl_choose_line(screen->ui, "This line calls", &menu);
	if (number > 0)
		*chosen = all[number - 1].frame;
	return min(number, 0);
}

/* A function of that name, best in the same dso. A call to "f@plt" means f. */
static const struct pl_frame *find_by_name(const struct pl_annotation_screen *screen,
					   const char *name)
{
	size_t size = strlen(name) - (pl_ends_with(name, "@plt") ? strlen("@plt") : 0);
	const struct pl_frame *found = NULL;

	pl_vec_for_each(first, &screen->selection->view->hists.classes.firsts) {
		const struct pl_frame_symbol *symbol = (*first)->symbol;

		if (!symbol || symbol->host || strncmp(symbol->name, name, size) ||
		    symbol->name[size])
			continue;
		if (!found || (*first)->object->name == screen->shown->frame->object->name)
			found = *first;
	}
	return found;
}

static int follow_call(struct pl_annotation_screen *screen, const struct pl_code_line *line)
{
	const char *name = line->kind == PL_LINE_INSTRUCTION ? line->listed->target.name : NULL;
	const struct pl_frame *callee = NULL;
	size_t nr_sampled;
	int err = choose_callee(screen, line, &callee, &nr_sampled);

	if (err || (nr_sampled && !callee))
		return err;
	if (!callee && !name)
		return pl_say(screen->ui, "No call or jump is known on this line.");
	callee = callee ?: find_by_name(screen, name);
	if (!callee)
		return pl_say(screen->ui, "%s has no samples.", name);
	return pl_browse_function(screen->ui, screen->selection, screen->lister, callee);
}

static int follow(void *context, int key)
{
	struct pl_annotation_screen *screen = context;
	const struct pl_code_line *line = current(screen);
	const struct pl_listing *listing = &screen->listing;
	u64 offset;

	if (line->kind == PL_LINE_FOLD)
		return open_fold(screen, line);
	if (!line->listed || line->kind == PL_LINE_PLACE)
		return pl_say(screen->ui, "No call or jump is known on this line.");
	offset = line->listed->target.address - listing->address;
	if (line->kind == PL_LINE_SOURCE || offset >= listing->frame->size)
		return follow_call(screen, line);
	if (pl_vec_push(&screen->jumps, line->listed))
		return -ENOMEM;
	return go_to_instruction(screen, pl_listing_at(listing, offset));
}

static int go_back(void *context, int key)
{
	struct pl_annotation_screen *screen = context;

	if (!screen->jumps.nr)
		return PL_LEAVE_SCREEN;
	return go_to_instruction(screen, screen->jumps.at[--screen->jumps.nr]);
}

static int toggle_source(void *context, int key)
{
	struct pl_annotation_screen *screen = context;

	if (!has_source(&screen->merged))
		return pl_say(screen->ui,
			      "No source lines are known for this code.");
	if (key == 's' && !screen->is_source_alone)
		screen->hides_source = !screen->hides_source;
	else
		screen->is_source_alone = !screen->is_source_alone;
	return list_again(screen);
}

static int toggle_fold(void *context, int key)
{
	struct pl_annotation_screen *screen = context;

	screen->is_folded = screen->is_source_alone || !screen->is_folded;
	screen->is_source_alone = false;
	fold_as_asked(screen);
	return list_again(screen);
}

static int change_figures(void *context, int key)
{
	struct pl_annotation_screen *screen = context;

	if (key == 't')
		screen->figure = (screen->figure + 1) % PL_NR_FIGURES;
	else if (key == 'p')
		screen->is_global = !screen->is_global;
	else
		screen->is_verbatim = !screen->is_verbatim;
	return 0;
}

static int find_match(void *context, int key)
{
	struct pl_annotation_screen *screen = context;
	const char *wanted = pl_buffer_string(&screen->search);
	size_t nr = screen->lines.nr;
	PL_SCOPED_BUFFER(text);

	if (!*wanted)
		return pl_say(screen->ui, "Nothing is sought yet; / starts a search.");
	for (size_t step = 1; step <= nr; step++) {
		size_t index = (screen->cursor + (key == 'N' ? nr - step : step)) % nr;

		text.size = 0;
		if (pl_put_code_line(&text, &screen->lines.at[index], &screen->listing,
				     screen->lister,
				     !screen->is_verbatim))
			return -ENOMEM;
		if (strcasestr(pl_buffer_string(&text), wanted)) {
			go_to_line(screen, index);
			return 0;
		}
	}
	return pl_say(screen->ui, "No line holds '%s'.", wanted);
}

static int search(void *context, int key)
{
	struct pl_annotation_screen *screen = context;
	int ret;

	screen->search.size = 0;
	ret = pl_prompt(screen->ui, "Search", &screen->search, NULL);
	return ret > 0 ? find_match(screen, 'n') : ret;
}

static const struct pl_binding bindings[] = {
	{ PL_MOVING_KEYS, "Up Down", "Move; so do PgUp, PgDn, Space, Home and End", move },
	{ { '[', ']' }, "[ ]", "Scroll long lines", scroll },
	{ { 'H' }, "H", "Go to the hottest line", go_to_hot_spot, true },
	{ { PL_PRESS_TAB, PL_PRESS_BACK_TAB }, "Tab", "Go to the next hot spot; with Shift, back",
	  go_to_hot_spot },
	{ { PL_PRESS_ENTER, PL_PRESS_RIGHT }, "Enter Right",
	  "Follow a call or a jump, or open a fold",
	  follow },
	{ { PL_PRESS_ESCAPE, PL_PRESS_LEFT }, "Esc Left", "Go back", go_back },
	{ { 'S' }, "S", "Show the source alone, or the instructions", toggle_source, true },
	{ { 's' }, "s", "Show or hide the source among the instructions", toggle_source, true },
	{ { 'z' }, "z", "Fold or unfold the cold code", toggle_fold, true },
	{ { '>', '<' }, "< >", "Switch to another compilation of the function", switch_compilation,
	  true },
	{ { '/' }, "/", "Search for some text", search, true },
	{ { 'n', 'N' }, "n N", "Go to the next match; the one before", find_match },
	{ { 't' }, "t", "Show percentages, periods or samples", change_figures, true },
	{ { 'p' }, "p", "Show shares of the function, or of all samples", change_figures, true },
	{ { 'o' }, "o", "Show addresses and objdump's own text, or not", change_figures, true },
	{}
};

static int open_function(struct pl_annotation_screen *screen, const struct pl_frame *frame)
{
	struct pl_painter painter = { .draw = pl_annotation_screen_draw, .context = screen };
	int ret = pl_find_compilations(screen, frame);

	if (ret)
		return ret;
	if (!screen->compilations.nr)
		return pl_say(screen->ui, "%s has no samples here.", frame->symbol->name);
	ret = show_compilation(screen, 0, 1, screen->compilations.nr);
	return ret > 0 ? pl_run_screen(screen->ui, painter, bindings) : ret;
}

int pl_browse_function(struct pl_ui *ui, const struct pl_selection *selection,
		       struct pl_lister *lister, const struct pl_frame *frame)
{
	struct pl_annotation_screen screen = {
		.ui = ui,
		.selection = selection,
		.lister = lister,
	};
	int err;

	if (!frame->symbol || frame->object->kind == PL_OBJECT_UNKNOWN)
		return pl_say(ui, "No function is known here, so there is no code to show.");
	err = open_function(&screen, frame);
	pl_table_free(&screen.sites);
	pl_vec_free(&screen.compilations);
	pl_listing_unload(&screen.listing);
	pl_listing_unload(&screen.merged);
	free(screen.main_calls);
	pl_vec_free(&screen.lines);
	pl_vec_free(&screen.jumps);
	pl_buffer_free(&screen.search);
	return err;
}
