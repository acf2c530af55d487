// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>

#include "util/ui/outline.h"

/* However light it is, a line is shown if it has this part of its parent. */
#define LEAST_PART_OF_PARENT	20
/* Likewise it opens along with a line, if it has this part of that. */
#define LEAST_PART_TO_OPEN	8
/* No key moves so far but Home and End. */
#define FAR			(INT_MAX / 4)

/* Chains can be deeper than the stack would allow, so this does not recurse. */
static void free_below(struct pl_outline_line *top)
{
	struct pl_outline_line *line = top;

	while (line != top || line->nr_below) {
		if (line->nr_below) {
			line = &line->below[--line->nr_below];
			continue;
		}
		free(line->below);
		pl_vec_free(&line->node.runs);
		line = line->parent;
	}
	free(top->below);
	top->below = NULL;
	top->is_split = false;
}

void pl_outline_clear(struct pl_outline *outline)
{
	pl_vec_for_each(row, &outline->rows) {
		free_below(row);
		pl_vec_free(&row->node.runs);
	}
	pl_vec_free(&outline->rows);
	outline->cursor = NULL;
}

int pl_outline_add_row(struct pl_outline *outline, u32 row)
{
	return pl_vec_push(&outline->rows,
			   (struct pl_outline_line){ .index = outline->rows.nr, .row = row });
}

static struct pl_outline_line *make_ready(struct pl_outline *outline, struct pl_outline_line *line)
{
	if (!line || line->is_ready)
		return line;
	if (!line->parent &&
	    pl_call_node_of_row(&line->node, outline->selection, line->row, outline->direction))
		outline->err = -ENOMEM;
	line->goes_on = pl_call_node_goes_on(&line->node, outline->selection, outline->direction);
	line->is_ready = true;
	return line;
}

static void adopt(struct pl_outline_line *line, u32 index, struct pl_call_node node)
{
	struct pl_outline_line *child = &line->below[index];
	bool is_heavy = node.weight.period >= line->opening_period;

	*child = (struct pl_outline_line){
		.parent = line,
		.index = index,
		.row = line->row,
		.opening_period = is_heavy ? line->opening_period : 0,
		.node = node,
	};
	child->level = line->level + !pl_line_continues(child);
	child->is_open = child->opening_period || line->nr_below == 1;
}

static void split(struct pl_outline *outline, struct pl_outline_line *line)
{
	struct pl_call_nodes next __cleanup(pl_free_pointer) = {};
	u64 least = min(outline->least_period, line->node.weight.period / LEAST_PART_OF_PARENT);
	size_t nr_heavy;

	line->is_split = true;
	if (!pl_call_node_split(&next, &line->node, outline->selection, outline->direction))
		line->below = calloc(next.nr + 1, sizeof(*line->below));
	if (!line->below) {
		pl_vec_for_each(node, &next)
			pl_vec_free(&node->runs);
		outline->err = -ENOMEM;
		return;
	}
	line->nr_below = next.nr;
	for (u32 index = 0; index < next.nr; index++)
		adopt(line, index, next.at[index]);
	nr_heavy = pl_bisect(i, next.nr, next.at[i].weight.period < least);
	line->nr_shown = nr_heavy + 1 < next.nr ? nr_heavy : next.nr;
}

/* How many lines are shown straight below @line. */
static u32 count_below(struct pl_outline *outline, struct pl_outline_line *line)
{
	if (!line->is_open || pl_line_is_rest(line) || !make_ready(outline, line)->goes_on)
		return 0;
	if (!line->is_split)
		split(outline, line);
	return min(line->nr_shown + 1, line->nr_below);
}

struct pl_outline_line *pl_outline_next(struct pl_outline *outline, struct pl_outline_line *line)
{
	if (count_below(outline, line))
		return make_ready(outline, line->below);
	for (; line->parent; line = line->parent) {
		if (line->index + 1 < count_below(outline, line->parent))
			return make_ready(outline, line + 1);
	}
	return line->index + 1 < outline->rows.nr ? make_ready(outline, line + 1) : NULL;
}

static struct pl_outline_line *last_within(struct pl_outline *outline, struct pl_outline_line *line)
{
	u32 nr;

	while ((nr = count_below(outline, line)))
		line = &line->below[nr - 1];
	return line;
}

static struct pl_outline_line *previous(struct pl_outline *outline, struct pl_outline_line *line)
{
	return line->index ? last_within(outline, line - 1) : line->parent;
}

struct pl_outline_line *pl_outline_top(struct pl_outline *outline, int height)
{
	struct pl_outline_line *top = outline->cursor, *other = top;
	int nr_after = 0, wanted;

	if (!top)
		return NULL;
	/* Near the end, more lines come into view above, so that the screen stays full. */
	while (nr_after < height - 1 && (other = pl_outline_next(outline, other)))
		nr_after++;
	wanted = max(min(outline->cursor_y, height - 1), height - 1 - nr_after);
	for (outline->cursor_y = 0; outline->cursor_y < wanted; outline->cursor_y++) {
		other = previous(outline, top);
		if (!other)
			break;
		top = other;
	}
	return make_ready(outline, top);
}

void pl_outline_move(struct pl_outline *outline, long distance)
{
	if (!outline->cursor)
		return;
	if (labs(distance) > FAR) {
		outline->cursor = distance < 0 ? outline->rows.at :
						 last_within(outline, pl_vec_last(&outline->rows));
		return;
	}
	/* A page keeps the cursor at its place on the screen. A single step moves it there too. */
	if (labs(distance) == 1)
		outline->cursor_y = max(outline->cursor_y + distance, 0);
	for (; distance > 0; distance--)
		outline->cursor = pl_outline_next(outline, outline->cursor) ?: outline->cursor;
	for (; distance < 0; distance++)
		outline->cursor = previous(outline, outline->cursor) ?: outline->cursor;
}

struct pl_outline_line *pl_outline_current(struct pl_outline *outline)
{
	return make_ready(outline, outline->cursor);
}

/* Moves the cursor up to a line that it lies below, without moving the lines on the screen. */
static void climb_to(struct pl_outline *outline, struct pl_outline_line *line)
{
	while (outline->cursor != line && outline->cursor_y) {
		outline->cursor = previous(outline, outline->cursor);
		outline->cursor_y--;
	}
	outline->cursor = line;
}

static struct pl_outline_line *start_of_branch(struct pl_outline_line *line)
{
	while (pl_line_continues(line))
		line = line->parent;
	return line;
}

static void set_open(struct pl_outline_line *line, bool open, u64 opening_period)
{
	free_below(line);
	line->is_open = open;
	line->opening_period = opening_period;
}

bool pl_outline_toggle(struct pl_outline *outline, bool deep)
{
	struct pl_outline_line *line = pl_outline_current(outline);
	u64 least;

	if (pl_line_is_rest(line)) {
		line->parent->nr_shown = line->parent->nr_below;
		return true;
	}
	line = start_of_branch(line);
	if (!make_ready(outline, line)->goes_on)
		return false;
	climb_to(outline, line);
	least = min(outline->least_period, line->node.weight.period / LEAST_PART_TO_OPEN);
	if (deep)
		set_open(line, !(line->is_open && line->opening_period), max(least, 1));
	else
		set_open(line, !line->is_open, 0);
	return true;
}

void pl_outline_fold_branch(struct pl_outline *outline)
{
	struct pl_outline_line *line = start_of_branch(outline->cursor);

	if (!count_below(outline, line) && line->parent)
		line = start_of_branch(line->parent);
	climb_to(outline, line);
	set_open(line, false, 0);
}

void pl_outline_set_all(struct pl_outline *outline, bool open)
{
	climb_to(outline, pl_line_row(outline->cursor));
	pl_vec_for_each(row, &outline->rows)
		set_open(row, open, max(outline->least_period, 1));
}
