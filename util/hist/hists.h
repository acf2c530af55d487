/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile's stacks, gathered into the rows of a report. A row is a context and a class: what the
 * sort keys take from a sample, and what they take from a frame. Once built, the rows never change.
 */
#ifndef PL_HIST_HISTS_H
#define PL_HIST_HISTS_H

#include "util/hist/classes.h"
#include "util/hist/contexts.h"
#include "util/hist/stack-tree.h"

struct pl_hists_plan {
	bool children;		/* a sample also counts, once, for each of its callers */
	bool graphs;		/* the rows' call graphs will be asked for */
	bool callers_first;
	double min_percent;		/* that a row needs to be shown */
	double min_graph_percent;	/* that a branch of a call graph needs */
};

/* Stacks that lie side by side in the tree and agree up to @depth, from where a graph has them. */
struct pl_run {
	u32 first, end, depth;
};

struct pl_row {
	struct pl_row_key {
		u32 context, class;
	} key;
	struct pl_weight self, total;
	u32 max_depth;		/* of its call graph */
	u32 nr_runs;		/* of its call graph; 0 if that would show nothing */
	/* Rows that nothing else tells apart come in the order of the recording. */
	u64 arrival;
	const struct pl_run *runs;
};

struct pl_hists {
	const struct pl_profile *profile;
	struct pl_hists_plan plan;
	struct pl_contexts contexts;
	struct pl_classes classes;
	struct pl_stack_tree tree;	/* its roots are the contexts */
	struct pl_table all;		/* of struct pl_row, in no fixed order */
	/* Numbers in ->all: by event, and then the heaviest first. */
	PL_VEC(u32) shown;

	/* For each frame id, a number that is equal in those that share a node of a call graph. */
	u32 *node_of_frame;
	u32 nr_nodes;
	struct pl_run *runs;		/* of all rows */
	/* Its place among its context's or class's values. */
	u8 value_of_key[PL_MAX_SORT_KEYS];
	int comm_key;			/* the place of "comm" among the keys; or -1 */
};

#define PL_SCOPED_HISTS(name) struct pl_hists name __cleanup(pl_hists_free) = {}

/* The keys are those of the profile's options. */
int pl_hists_build(struct pl_hists *hists, const struct pl_profile *profile,
		  const struct pl_hists_plan *plan, struct pl_diag *diag);
void pl_hists_free(struct pl_hists *hists);

/* The value in @row of the key at @index in the sort order. */
struct pl_cell pl_row_cell(const struct pl_hists *hists, const struct pl_row *row, size_t index);

static inline const struct pl_row *pl_shown_row(const struct pl_hists *hists, size_t index)
{
	return pl_table_at(&hists->all, hists->shown.at[index]);
}

static inline u32 pl_row_event(const struct pl_hists *hists, const struct pl_row *row)
{
	return hists->contexts.firsts.at[row->key.context]->event;
}

/* The period that is 100% for @row. */
static inline u64 pl_row_whole(const struct pl_hists *hists, const struct pl_row *row)
{
	return hists->profile->events.at[pl_row_event(hists, row)].total.period;
}

static inline bool pl_row_is_shown(const struct pl_hists *hists, const struct pl_row *row)
{
	return pl_percent(row->total.period, pl_row_whole(hists, row)) >= hists->plan.min_percent;
}

/* The least period that a branch of @row's call graph needs to be shown. */
static inline u64 pl_row_threshold(const struct pl_hists *hists, const struct pl_row *row)
{
	u64 whole = pl_row_whole(hists, row);
	double least = (double)whole * (hists->plan.min_graph_percent / 100);

	return least < 0x1p64 ? (u64)least : UINT64_MAX;
}

#endif
