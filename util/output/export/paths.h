/* SPDX-License-Identifier: GPL-2.0-only */
/* One event's stacks by name, from the thread inwards: what folded stacks and flame graphs show. */
#ifndef PL_OUTPUT_EXPORT_PATHS_H
#define PL_OUTPUT_EXPORT_PATHS_H

#include "util/hist/profile.h"

struct pl_label {
	struct pl_label_key {
		const char *text;		/* safe to print */
		const struct pl_object *object;	/* NULL for a thread, or if modules do not count */
	} key;
	const struct pl_frame *frame;	/* one of those that bear it; NULL for a thread */
	u32 rank;			/* in the order of their texts */
};

struct pl_path {
	const u32 *labels;
	u32 nr;
	struct pl_weight weight;
	const struct pl_profile_entry *heaviest;	/* of the stacks that it sums */
};

struct pl_paths {
	const struct pl_event *event;
	struct pl_table labels;
	PL_VEC(struct pl_path) sorted;	/* by their labels' ranks; a prefix comes first */
	/* private */
	struct pl_pool texts, sequences;
};

#define PL_SCOPED_PATHS(name) struct pl_paths name __cleanup(pl_paths_free) = {}

enum pl_path_style {
	PL_PATHS_FOLDED,	/* by text alone, which has nothing that breaks a folded line */
	PL_PATHS_BY_MODULE,
};

int pl_paths_build(struct pl_paths *paths, const struct pl_profile *profile,
		   enum pl_path_style style, struct pl_diag *diag);
void pl_paths_free(struct pl_paths *paths);

static inline const struct pl_label *pl_paths_label(const struct pl_paths *paths, u32 number)
{
	return pl_table_at(&paths->labels, number);
}

#endif
