/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording that is read once, for somebody to explore. It has a *view* of its frames as they
 * were recorded, and one as --lang has them. A view is a report's rows over all of the stacks, with
 * no threshold, so that each row has the runs of the stack tree that count for it. Once loaded,
 * none of this changes; selection.h sums parts of it.
 */
#ifndef PL_HIST_VIEWS_H
#define PL_HIST_VIEWS_H

#include "util/hist/hists.h"
#include "util/hist/lang-profile.h"

#define PL_NO_ROW UINT32_MAX

/* What a zoom needs to know of a stack. Reading the stack itself would miss the CPU's caches. */
struct pl_stack_facts {
	struct pl_weight weight;
	u32 own_row;	/* that its own address counts for; or PL_NO_ROW */
	u32 thread;	/* its number in the ->threads */
	u32 event;
	u32 slot;	/* see activity.h */
};

struct pl_view {
	struct pl_hists hists;
	struct pl_stack_facts *facts;	/* by position in the tree; NULL if there is no such view */
	const struct pl_doing *doings;	/* by a stack's number, if it was derived by language */
};

struct pl_sampled_thread {
	struct pl_thread_key {
		s32 pid, tid;
	} key;
	const char *name;
	u8 activity;	/* enum pl_activity, as its name suggests */
};

struct pl_views {
	struct pl_view recorded, by_lang;
	struct pl_table threads;	/* of struct pl_sampled_thread */
	bool has_chains;
	u32 first_event;		/* that has stacks; or PL_NO_EVENT */

	struct pl_profile loaded;	/* with a key for each stack's thread and time */
	struct pl_profile shown;	/* without that; it borrows all from the one above */
	struct pl_lang_profile lang;
};

/*
 * Of @options, the keys and the weights count. Without @lang_sort, there is only the recorded view.
 * The views must not move. Free them even after a failure.
 */
int pl_views_load(struct pl_views *views, struct pl_session *session,
		  const struct pl_profile_options *options, const struct pl_sort_order *lang_sort,
		  struct pl_diag *diag);
void pl_views_free(struct pl_views *views);

static inline const struct pl_sort_order *pl_view_sort(const struct pl_view *view)
{
	return &view->hists.profile->options.sort;
}

/* Whether all the frames of each row lie in one function. */
static inline bool pl_view_tells_functions(const struct pl_view *view)
{
	return pl_sort_order_flags(pl_view_sort(view)) & PL_KEY_FUNCTION;
}

/* Whether they lie in one dso. */
static inline bool pl_view_tells_dsos(const struct pl_view *view)
{
	return pl_sort_order_flags(pl_view_sort(view)) & (PL_KEY_FUNCTION | PL_KEY_OBJECT);
}

static inline const struct pl_row *pl_view_row(const struct pl_view *view, u32 number)
{
	return pl_table_at(&view->hists.all, number);
}

/* The first of the frames that count for the row. */
static inline const struct pl_frame *pl_view_row_frame(const struct pl_view *view, u32 number)
{
	return view->hists.classes.firsts.at[pl_view_row(view, number)->key.class];
}

#endif
