/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Rows and their call trees as lines that fold, with a cursor. There is no list of the lines: each
 * leads to the next, and is summed only when something steps on it. So unfolding everything costs
 * no more than the one screen that is shown.
 */
#ifndef PL_UI_OUTLINE_H
#define PL_UI_OUTLINE_H

#include "util/hist/call-nodes.h"

struct pl_outline_line {
	struct pl_outline_line *parent;	/* NULL for a row */
	struct pl_outline_line *below;	/* the lines one step on, once it is split */
	/* Of those, and of the ones that are shown. The next one then stands for all the rest. */
	u32 nr_below, nr_shown;
	u32 index;			/* among its parent's, or among the rows */
	u32 row;			/* the number of the row that it is or hangs from */
	u32 level;			/* how far it is indented */
	bool is_ready;			/* it has its ->node and ->goes_on */
	bool goes_on, is_split, is_open;
	u64 opening_period;		/* lines below it open too if they have this; or 0 */
	struct pl_call_node node;
};

struct pl_outline {
	const struct pl_selection *selection;
	enum pl_direction direction;
	u64 least_period;	/* that a line needs to count as heavy */
	PL_VEC(struct pl_outline_line) rows;
	struct pl_outline_line *cursor;	/* NULL if there are no rows */
	int cursor_y;		/* how many lines are shown above it */
	int err;		/* -ENOMEM, once any step has failed */
};

/* Drops all lines. */
void pl_outline_clear(struct pl_outline *outline);
/* Adds a row at the end. Set the cursor only after the last. Returns 0 or -ENOMEM. */
int pl_outline_add_row(struct pl_outline *outline, u32 row);

/* The first line of a screen of @height lines. It and the next are ready, or NULL past the end. */
struct pl_outline_line *pl_outline_top(struct pl_outline *outline, int height);
struct pl_outline_line *pl_outline_next(struct pl_outline *outline, struct pl_outline_line *line);
void pl_outline_move(struct pl_outline *outline, long distance);

/* The line at the cursor, ready; or NULL. */
struct pl_outline_line *pl_outline_current(struct pl_outline *outline);

/* Unfolds the line at the cursor, or folds it. Returns false if nothing lies below it. */
bool pl_outline_toggle(struct pl_outline *outline, bool deep);
/* Folds the nearest line at or above the cursor that is open. */
void pl_outline_fold_branch(struct pl_outline *outline);
void pl_outline_set_all(struct pl_outline *outline, bool open);

/* Whether it stands for the light lines that are not shown. */
static inline bool pl_line_is_rest(const struct pl_outline_line *line)
{
	return line->parent && line->index == line->parent->nr_shown;
}

/* Whether it is its parent's only way on. The two are then one branch, and fold as one. */
static inline bool pl_line_continues(const struct pl_outline_line *line)
{
	return line->parent && line->parent->parent && line->parent->nr_below == 1;
}

static inline struct pl_outline_line *pl_line_row(struct pl_outline_line *line)
{
	while (line->parent)
		line = line->parent;
	return line;
}

#endif
