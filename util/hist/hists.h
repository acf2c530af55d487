/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile's stacks, gathered into the rows of a report. A row is a context and a class: what the
 * sort keys take from a sample, and what they take from a frame. Once built, the rows never change.
 */
#ifndef PL_HIST_HISTS_H
#define PL_HIST_HISTS_H

#include "util/hist/classes.h"
#include "util/hist/contexts.h"
#include "util/hist/details.h"
#include "util/hist/rows.h"
#include "util/hist/stack-tree.h"

struct pl_field_list;

/* What tells the nodes of a call graph apart. */
enum pl_node_kind { PL_NODE_FUNCTION, PL_NODE_ADDRESS, PL_NODE_LINE };

struct pl_hists_plan {
	bool children;		/* a sample also counts, once, for each of its callers */
	bool graphs;		/* the rows' call graphs will be asked for */
	bool callers_first;
	double min_percent;		/* that a row needs to be shown */
	double min_graph_percent;	/* that a branch of a call graph needs */
	double min_fork_percent;	/* the same in a fractal graph, of its fork's weight */
	enum pl_node_kind node_kind;
	/* What orders the rows; or NULL for their weights, and then their keys. */
	const struct pl_field_list *order;
	u32 ordering_member;	/* the place in its group of the event whose numbers do that */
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
	/* Numbers in ->all: table by table, and in each in the plan's order. */
	PL_VEC(u32) shown;
	/* These go by a row's number, and are NULL unless the profile's options ask for them. */
	struct pl_details *details;
	u32 *next_peer;		/* a ring; see peers.h */

	/* For each frame id, a number that is equal in those that share a node of a call graph. */
	u32 *node_of_frame;
	u32 nr_nodes;
	const char **line_of_frame;	/* safe text for a named frame's node; or NULL */
	struct pl_run *runs;		/* of all rows */
	/* For each sort key, the place of its value among those of a row's context or class. */
	u8 value_of_key[PL_MAX_SORT_KEYS];
	int comm_key;			/* the place of "comm" among the keys; or -1 */
};

#define PL_SCOPED_HISTS(name) struct pl_hists name __cleanup(pl_hists_free) = {}

/* The keys are those of the profile's options. */
int pl_hists_build(struct pl_hists *hists, const struct pl_profile *profile,
		  const struct pl_hists_plan *plan, struct pl_diag *diag);
void pl_hists_free(struct pl_hists *hists);

static inline const struct pl_row *pl_shown_row(const struct pl_hists *hists, size_t index)
{
	return pl_table_at(&hists->all, hists->shown.at[index]);
}

static inline u32 pl_row_number(const struct pl_hists *hists, const struct pl_row *row)
{
	return row - (const struct pl_row *)pl_table_at(&hists->all, 0);
}

static inline u32 pl_row_event(const struct pl_hists *hists, const struct pl_row *row)
{
	return hists->contexts.firsts.at[row->key.context]->event;
}

/* The event in whose table @row is shown. */
static inline u32 pl_row_leader(const struct pl_hists *hists, const struct pl_row *row)
{
	const struct pl_profile *profile = hists->profile;
	u32 event = pl_row_event(hists, row);

	return profile->options.events.shows_groups ? profile->events.at[event].leader : event;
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
