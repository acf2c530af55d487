/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rows of a view, summed again and again for parts of its samples.
 *
 * Each row is some runs of the view's stack tree, so its weight is a few differences of running
 * sums. A zoom only gives the stacks that it leaves out a weight of zero in those sums. No stack is
 * read or sorted again, so the time goes by the number of stacks and runs, and not by their frames.
 */
#ifndef PL_HIST_SELECTION_H
#define PL_HIST_SELECTION_H

#include "util/hist/activity.h"
#include "util/hist/views.h"

enum pl_zoom_kind { PL_ZOOM_THREAD, PL_ZOOM_DSO, PL_ZOOM_FUNCTION, PL_ZOOM_TIME };

struct pl_zoom {
	enum pl_zoom_kind kind;
	u32 thread;			/* a number in the views' ->threads */
	const struct pl_frame *frame;	/* one in the dso or the function */
	u32 first_slot, end_slot;
	u8 *keeps;	/* by a stack's number: whether it passes through the dso or the function */
	/* A zoom into a dso hides the rows of all others, unless the filters left it none. */
	bool hides_rows;
};

struct pl_row_weights {
	struct pl_weight self, total;
};

struct pl_selection {
	const struct pl_views *views;

	/* What is chosen. After a change, call pl_selection_add_up(). */
	const struct pl_view *view;
	u32 event;
	bool children;
	PL_VEC(struct pl_zoom) zooms;	/* the latest is last */

	/* The sums for that choice. */
	struct pl_weight total;
	struct pl_slot_sums activity;	/* outside a zoom's span of time too */
	struct pl_time_split split;	/* if the view has ->doings */
	PL_VEC(u32) rows;		/* numbers in the view's hists, the heaviest first */
	PL_VEC(struct pl_row_weights) weights;	/* by a row's number */
	struct pl_weight *sums;		/* as the tree's own */
	u8 *is_selected;		/* by a stack's number */
};

/* Chooses the recorded view, and its first event. Returns 0 or -ENOMEM; free it in any case. */
int pl_selection_init(struct pl_selection *selection, const struct pl_views *views);
void pl_selection_free(struct pl_selection *selection);

/* These two return 0 or -ENOMEM. */
int pl_selection_add_up(struct pl_selection *selection);
/* Adds @zoom, and finds its ->keeps and ->hides_rows. For a dso, the view must tell dsos apart. */
int pl_selection_zoom_in(struct pl_selection *selection, struct pl_zoom zoom);
/* @zoom is one of the selection's. */
void pl_selection_zoom_out(struct pl_selection *selection, struct pl_zoom *zoom);
/* Whether @frame lies in the dso or the function of @zoom. */
bool pl_zoom_holds(const struct pl_zoom *zoom, const struct pl_frame *frame);
/* Returns the latest zoom of that kind, or NULL. */
struct pl_zoom *pl_selection_find_zoom(const struct pl_selection *selection,
				       enum pl_zoom_kind kind);

static inline const struct pl_profile_event *pl_selected_event(const struct pl_selection *selection)
{
	return &selection->views->loaded.events.at[selection->event];
}

/* The weight of the selected stacks among these positions of the view's tree. */
static inline struct pl_weight pl_selected_weight(const struct pl_selection *selection, u32 first,
						  u32 end)
{
	return (struct pl_weight){
		.count = selection->sums[end].count - selection->sums[first].count,
		.period = selection->sums[end].period - selection->sums[first].period,
	};
}

/* The weight by which the rows are sorted. */
static inline struct pl_weight pl_selected_row_weight(const struct pl_selection *selection, u32 row)
{
	const struct pl_row_weights *weights = &selection->weights.at[row];

	return selection->children ? weights->total : weights->self;
}

#endif
