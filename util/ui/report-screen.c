// SPDX-License-Identifier: GPL-2.0-only
#include "util/ui/report-screen.h"

#define MAX_CELL_WIDTH	1000
#define MIN_TITLE_WIDTH	8
#define ROWS_TO_MEASURE	500
#define USUAL_PERCENT	90

size_t pl_name_key(const struct pl_sort_order *sort)
{
	for (size_t key = 0; key < sort->nr; key++) {
		if (sort->keys[key]->flags & (PL_KEY_FUNCTION | PL_KEY_LOCATIONS))
			return key;
	}
	return sort->nr - 1;
}

const char *pl_cell_text(struct pl_buffer *text, const struct pl_report_screen *screen, u32 row,
			 size_t key)
{
	const struct pl_view *view = screen->selection->view;
	struct pl_cell cell = pl_row_cell(&view->hists, pl_view_row(view, row), key);

	text->size = 0;
	pl_view_sort(screen->selection->view)->keys[key]->put(text, &cell);
	return pl_buffer_string(text);
}

u64 pl_report_screen_whole(const struct pl_report_screen *screen)
{
	const struct pl_selection *selection = screen->selection;

	if (screen->is_absolute || !selection->zooms.nr)
		return pl_selected_event(selection)->total.period;
	return selection->total.period;
}

static int compare_ints(const void *left, const void *right)
{
	return cmp_int(*(const int *)left, *(const int *)right);
}

static void measure_rows(struct pl_report_screen *screen, struct pl_buffer *text)
{
	const struct pl_sort_order *sort = pl_view_sort(screen->selection->view);
	size_t nr = min(screen->outline.rows.nr, ROWS_TO_MEASURE);

	for (size_t key = 0; key < sort->nr; key++) {
		int widths[ROWS_TO_MEASURE] = {}, title = strlen(sort->keys[key]->title);

		for (size_t i = 0; i < nr; i++) {
			const char *cell = pl_cell_text(text, screen,
							screen->outline.rows.at[i].row,
						     key);

			widths[i] = min(pl_text_width(cell), MAX_CELL_WIDTH);
		}
		qsort(widths, nr, sizeof(*widths), compare_ints);
		screen->widths[key].usual = max(widths[nr * USUAL_PERCENT / 100],
						min(title, MIN_TITLE_WIDTH));
		screen->widths[key].most = max(widths[max(nr, 1) - 1], title);
	}
}

int pl_report_screen_list(struct pl_report_screen *screen)
{
	const struct pl_selection *selection = screen->selection;
	struct pl_outline *outline = &screen->outline;
	u32 current = outline->cursor ? outline->cursor->row : PL_NO_ROW;
	const char *search = pl_buffer_string(&screen->search);
	size_t key = pl_name_key(pl_view_sort(screen->selection->view)), place = 0;
	u64 whole = pl_report_screen_whole(screen);
	double least = (double)whole * (screen->options->graph.min_percent / 100);
	PL_SCOPED_BUFFER(text);

	pl_outline_clear(outline);
	outline->least_period = least < 0x1p64 ? (u64)least : UINT64_MAX;
	pl_vec_for_each(row, &selection->rows) {
		if (pl_percent(pl_selected_row_weight(selection, *row).period, whole) <
		    screen->min_percent)
			break;
		if (*search && !strcasestr(pl_cell_text(&text, screen, *row, key), search))
			continue;
		if (*row == current)
			place = outline->rows.nr;
		if (pl_outline_add_row(outline, *row))
			return -ENOMEM;
	}
	if (outline->rows.nr)
		outline->cursor = &outline->rows.at[place];
	measure_rows(screen, &text);
	return pl_buffer_status(&text);
}

int pl_report_screen_add_up(struct pl_report_screen *screen)
{
	int err = pl_selection_add_up(screen->selection);

	return err ?: pl_report_screen_list(screen);
}

int pl_report_screen_restart(struct pl_report_screen *screen)
{
	screen->outline.cursor = NULL;
	return pl_report_screen_add_up(screen);
}

void pl_put_function_name(struct pl_buffer *out, const struct pl_frame *frame)
{
	if (frame->symbol)
		pl_put_frame_name(out, frame);
	else
		pl_printf(out, "%#" PRIx64, frame->place);
}

void pl_put_thread_name(struct pl_buffer *out, const struct pl_selection *selection, u32 number)
{
	const struct pl_sampled_thread *thread = pl_table_at(&selection->views->threads, number);

	pl_puts_safe(out, thread->name);
	pl_printf(out, " (%d)", thread->key.tid);
}
