// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/hist/selection.h"

#define ROWS_AT_ONCE 256

int pl_selection_init(struct pl_selection *selection, const struct pl_views *views)
{
	size_t nr = views->loaded.stacks.nr;

	*selection = (struct pl_selection){
		.views = views,
		.view = &views->recorded,
		.event = views->first_event,
		.sums = calloc(nr + 1, sizeof(*selection->sums)),
		.is_selected = calloc(nr + 1, 1),
	};
	return selection->sums && selection->is_selected ? 0 : -ENOMEM;
}

void pl_selection_free(struct pl_selection *selection)
{
	pl_vec_for_each(zoom, &selection->zooms)
		free(zoom->keeps);
	pl_vec_free(&selection->zooms);
	pl_vec_free(&selection->rows);
	pl_vec_free(&selection->weights);
	free(selection->sums);
	free(selection->is_selected);
}

bool pl_zoom_holds(const struct pl_zoom *zoom, const struct pl_frame *frame)
{
	const struct pl_frame *chosen = zoom->frame;

	if (zoom->kind == PL_ZOOM_FUNCTION && chosen->symbol)
		return frame->symbol == chosen->symbol;
	return frame->object->name == chosen->object->name &&
	       (zoom->kind == PL_ZOOM_DSO || (!frame->symbol && frame->place == chosen->place));
}

static bool is_listed(const struct pl_selection *selection, const struct pl_zoom *dso, u32 row)
{
	return row != PL_NO_ROW &&
	       (!dso || !dso->hides_rows ||
		pl_zoom_holds(dso, pl_view_row_frame(selection->view, row)));
}

static bool passes_zooms(const struct pl_selection *selection, const struct pl_stack_facts *facts,
			 u32 number)
{
	pl_vec_for_each(zoom, &selection->zooms) {
		if (zoom->keeps && !zoom->keeps[number])
			return false;
		if (zoom->kind == PL_ZOOM_THREAD && facts->thread != zoom->thread)
			return false;
	}
	return facts->event == selection->event;
}

/* Without children, a sample is in a dso only if its own address is. */
static u8 *find_rows_that_count(const struct pl_selection *selection)
{
	const struct pl_zoom *dso = pl_selection_find_zoom(selection, PL_ZOOM_DSO);
	u8 *counts = malloc(selection->weights.nr + 1);

	for (u32 row = 0; counts && row < selection->weights.nr; row++)
		counts[row] = selection->children || is_listed(selection, dso, row);
	return counts;
}

static int weigh_stacks(struct pl_selection *selection)
{
	const struct pl_zoom *span = pl_selection_find_zoom(selection, PL_ZOOM_TIME);
	const struct pl_stack_tree *tree = &selection->view->hists.tree;
	u8 *row_counts __autofree = find_rows_that_count(selection);
	const struct pl_doing *doings = selection->view->doings;
	struct pl_weight sum = {};

	if (!row_counts)
		return -ENOMEM;
	selection->activity = (struct pl_slot_sums){};
	selection->split = (struct pl_time_split){};
	for (u32 position = 0; position < tree->nr; position++) {
		const struct pl_stack_facts *facts = &selection->view->facts[position];
		u32 number = tree->numbers[position], row = facts->own_row;
		bool is_selected = passes_zooms(selection, facts, number) &&
				   (row == PL_NO_ROW || row_counts[row]);

		if (is_selected)
			selection->activity.periods[facts->slot] += facts->weight.period;
		if (span && (facts->slot < span->first_slot || facts->slot >= span->end_slot))
			is_selected = false;
		if (is_selected)
			pl_weight_add(&sum, facts->weight);
		if (is_selected && row != PL_NO_ROW)
			pl_weight_add(&selection->weights.at[row].self, facts->weight);
		if (is_selected && doings)
			pl_time_split_count(&selection->split, doings[number],
					    facts->weight.period);
		selection->is_selected[number] = is_selected;
		selection->sums[position + 1] = sum;
	}
	selection->total = sum;
	return 0;
}

static int weigh_rows(void *context, unsigned int worker, struct pl_slice slice,
		      struct pl_diag *diag)
{
	const struct pl_selection *selection = context;

	for (size_t number = slice.first; number < slice.end; number++) {
		const struct pl_row *row = pl_view_row(selection->view, number);
		struct pl_weight total = {};

		for (const struct pl_run *run = row->runs; run != row->runs + row->nr_runs; run++)
			pl_weight_add(&total, pl_selected_weight(selection, run->first, run->end));
		selection->weights.at[number].total = total;
	}
	return 0;
}

/* Rows of equal weight keep the order that they have in the whole report. */
static int sort_rows(struct pl_selection *selection)
{
	const struct pl_zoom *dso = pl_selection_find_zoom(selection, PL_ZOOM_DSO);
	const struct pl_hists *hists = &selection->view->hists;
	struct pl_keyed *order __autofree = calloc(hists->shown.nr + 1, sizeof(*order));
	size_t nr = 0;

	if (!order)
		return -ENOMEM;
	pl_vec_for_each(row, &hists->shown) {
		struct pl_weight weight = pl_selected_row_weight(selection, *row);

		if (weight.count && is_listed(selection, dso, *row))
			order[nr++] = (struct pl_keyed){ .key = ~weight.period, .value = *row };
	}
	if (pl_sort_keyed(order, nr) || pl_vec_reserve(&selection->rows, nr))
		return -ENOMEM;
	for (selection->rows.nr = 0; selection->rows.nr < nr; selection->rows.nr++)
		selection->rows.at[selection->rows.nr] = order[selection->rows.nr].value;
	return 0;
}

int pl_selection_add_up(struct pl_selection *selection)
{
	const struct pl_loop loop = {
		.nr = selection->view->hists.all.nr,
		.step = ROWS_AT_ONCE,
		.run = weigh_rows,
	};
	int err;

	if (pl_vec_reserve(&selection->weights, loop.nr + 1))
		return -ENOMEM;
	selection->weights.nr = loop.nr;
	memset(selection->weights.at, 0, loop.nr * sizeof(*selection->weights.at));
	err = weigh_stacks(selection);
	if (!err && selection->children)
		err = pl_loop_run(&loop, selection, NULL);
	return err ?: sort_rows(selection);
}

/* Runs may lie within each other, so each start only notes how far the longest from there goes. */
static int keep_by_rows(const struct pl_view *view, struct pl_zoom *zoom)
{
	const struct pl_stack_tree *tree = &view->hists.tree;
	u32 *ends __autofree = calloc(tree->nr + 1, sizeof(*ends));

	if (!ends)
		return -ENOMEM;
	for (u32 number = 0; number < view->hists.all.nr; number++) {
		const struct pl_row *row = pl_view_row(view, number);

		if (!pl_zoom_holds(zoom, pl_view_row_frame(view, number)))
			continue;
		for (const struct pl_run *run = row->runs; run != row->runs + row->nr_runs; run++)
			ends[run->first] = max(ends[run->first], run->end);
	}
	for (u32 position = 0, end = 0; position < tree->nr; position++) {
		end = max(end, ends[position]);
		zoom->keeps[tree->numbers[position]] = position < end;
	}
	return 0;
}

static bool passes_through(const struct pl_profile *profile, const struct pl_stack *stack,
			   const struct pl_zoom *zoom)
{
	for (u32 i = 0; i < stack->depth; i++) {
		if (pl_zoom_holds(zoom, pl_profile_frame(profile, stack->chain[i])))
			return true;
	}
	return pl_zoom_holds(zoom, pl_profile_frame(profile, stack->leaf));
}

/* Rows are much quicker than stacks to go through, but a filter or the keys may hide the frames. */
static int find_keeps(const struct pl_view *view, struct pl_zoom *zoom)
{
	const struct pl_profile *profile = view->hists.profile;

	if (!pl_filter_needs_frame(profile->session->options.filter) &&
	    (zoom->kind == PL_ZOOM_DSO || pl_view_tells_functions(view)))
		return keep_by_rows(view, zoom);
	for (size_t i = 0; i < profile->stacks.nr; i++)
		zoom->keeps[i] = passes_through(profile, profile->stacks.at[i], zoom);
	return 0;
}

static bool has_rows_in(const struct pl_view *view, const struct pl_zoom *zoom)
{
	pl_vec_for_each(frame, &view->hists.classes.firsts) {
		if (pl_zoom_holds(zoom, *frame))
			return true;
	}
	return false;
}

int pl_selection_zoom_in(struct pl_selection *selection, struct pl_zoom zoom)
{
	const struct pl_view *view = selection->view;

	if (pl_vec_reserve(&selection->zooms, selection->zooms.nr + 1))
		return -ENOMEM;
	if (zoom.kind == PL_ZOOM_DSO || zoom.kind == PL_ZOOM_FUNCTION) {
		zoom.hides_rows = zoom.kind == PL_ZOOM_DSO && has_rows_in(view, &zoom);
		zoom.keeps = calloc(view->hists.profile->stacks.nr + 1, 1);
		if (!zoom.keeps || find_keeps(view, &zoom)) {
			free(zoom.keeps);
			return -ENOMEM;
		}
	}
	selection->zooms.at[selection->zooms.nr++] = zoom;
	return 0;
}

void pl_selection_zoom_out(struct pl_selection *selection, struct pl_zoom *zoom)
{
	free(zoom->keeps);
	memmove(zoom, zoom + 1, (pl_vec_last(&selection->zooms) - zoom) * sizeof(*zoom));
	selection->zooms.nr--;
}

struct pl_zoom *pl_selection_find_zoom(const struct pl_selection *selection, enum pl_zoom_kind kind)
{
	for (size_t i = selection->zooms.nr; i--;) {
		if (selection->zooms.at[i].kind == kind)
			return &selection->zooms.at[i];
	}
	return NULL;
}
