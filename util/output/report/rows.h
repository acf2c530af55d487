/* SPDX-License-Identifier: GPL-2.0-only */
/* A profile's stacks, gathered into the rows of a report. Private to this folder. */
#ifndef PL_OUTPUT_REPORT_ROWS_H
#define PL_OUTPUT_REPORT_ROWS_H

#include "util/hist/profile.h"
#include "util/output/report/options.h"

/* Frames that the report cannot tell apart are one site. */
struct pl_site {
	struct pl_site_key {
		u32 class;	/* equal in those that share a row */
		u32 node;	/* equal in those that share a node of a call graph */
	} key;
	const struct pl_frame *frame;
};

/* The part of a row that comes from a frame. What is not sorted by is zero. */
struct pl_class {
	struct pl_class_key {
		const char *object;
		const struct pl_frame_symbol *symbol;
		u64 address;		/* of code that has no name */
		const char *line;	/* safe to print */
		u64 is_hidden;
	} key;
	const struct pl_frame *frame;
	/* private */
	size_t last_trail;
	u32 last_context, last_row;
};

/* The part that comes from the sample. */
struct pl_context {
	struct pl_context_key {
		u32 event;
		s32 tid, cpu;
		u32 pad;
		const char *comm, *trace;
	} key;
	const char *last_comm;	/* of the thread */
};

/* Stacks that the report cannot tell apart. */
struct pl_trail {
	u32 context, leaf, depth;
	u32 sites[];		/* in the order of the call graph */
};

/* Where a row's call graph takes up a trail. */
struct pl_start {
	u32 trail, position;
};

struct pl_row {
	struct pl_row_key {
		u32 context, class;
	} key;
	struct pl_weight self, total;
	u32 max_depth;
	size_t nr_starts;
	struct pl_start *starts;	/* NULL if its graph would show nothing */
};

struct pl_rows_plan {
	const struct pl_profile *profile;
	const struct pl_report_options *options;
	bool children, graphs, callers_first;
};

struct pl_report_rows {
	struct pl_rows_plan plan;
	struct pl_table sites, classes, nodes, contexts, rows;
	struct pl_pool trails;
	PL_VEC(struct pl_weight) weights;	/* of the trails */
	PL_VEC(struct pl_row *) sorted;		/* by event, then as they are shown */
	/* private */
	struct pl_pool lines;
	struct pl_start *starts;
};

int pl_report_rows_build(struct pl_report_rows *rows, const struct pl_rows_plan *plan,
			 struct pl_diag *diag);
void pl_report_rows_free(struct pl_report_rows *rows);

static inline const struct pl_context *pl_row_context(const struct pl_report_rows *rows,
						      const struct pl_row *row)
{
	return pl_table_at(&rows->contexts, row->key.context);
}

static inline const struct pl_class *pl_row_class(const struct pl_report_rows *rows,
						  const struct pl_row *row)
{
	return pl_table_at(&rows->classes, row->key.class);
}

static inline const struct pl_site *pl_rows_site(const struct pl_report_rows *rows, u32 site)
{
	return (const struct pl_site *)rows->sites.entries.data + site;
}

static inline const struct pl_trail *pl_rows_trail(const struct pl_report_rows *rows, size_t trail)
{
	return (const struct pl_trail *)rows->trails.items.at[trail].data;
}

/* What 100% is for @row. */
static inline u64 pl_row_whole(const struct pl_report_rows *rows, const struct pl_row *row)
{
	return rows->plan.profile->totals[pl_row_context(rows, row)->key.event].period;
}

/* The least period that a branch of @row's call graph needs to be shown. */
static inline u64 pl_row_threshold(const struct pl_report_rows *rows, const struct pl_row *row)
{
	u64 whole = pl_row_whole(rows, row);
	double least = (double)whole * (rows->plan.options->graph.min_percent / 100);

	return least < 0x1p64 ? (u64)least : UINT64_MAX;
}

#endif
