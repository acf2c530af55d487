/* SPDX-License-Identifier: GPL-2.0-only */
/* Functions as disassembly, with each instruction's share of the samples. */
#ifndef PL_OUTPUT_ANNOTATE_ANNOTATE_H
#define PL_OUTPUT_ANNOTATE_ANNOTATE_H

#include "util/base/outfile.h"
#include "util/hist/function-group.h"

#define PL_ANNOTATE_DEFAULT_FUNCTIONS 10

struct pl_annotate_options {
	/* Which functions. Without any of these three, the few hottest. */
	const char *symbol;
	double min_percent;	/* negative if not given */
	size_t max_functions;	/* 0 if not given */

	bool group;		/* a column for each event of a group */
	const char *event;	/* with ->group: the one that ranks the functions; or NULL */

	/* Source files are sought under ->prefix, without so many of their paths' first folders. */
	const char *prefix;
	int prefix_strip;

	const char *objdump;	/* NULL: one for the code's architecture */
	const char *style;	/* objdump's -M; or NULL */
	struct pl_percent_type {
		bool is_global;	/* of the event's samples, not the function's */
		bool by_count;
	} percent;
	bool show_samples, show_period;
	bool source, full_paths, colour;
	bool summary;		/* of the hottest source lines, before each function */
	bool is_brief;		/* the layout of --stdio2 */
	struct pl_fold_options {
		bool is_on;
		size_t context;	/* how many cold instructions stay on each side of a hot one */
	} fold;
};

struct pl_annotation {
	const struct pl_profile *profile;
	const struct pl_annotate_options *options;
	const struct pl_profile_event *event;
	bool has_spe;
	struct pl_hot_functions functions;
	struct pl_function_group group;		/* it has no members without --group */
};

#define PL_SCOPED_ANNOTATION(name) struct pl_annotation name __cleanup(pl_annotation_free) = {}

/* Chooses the functions. Fails if there are none, or if none of them has code to show. */
int pl_annotation_build(struct pl_annotation *annotation, const struct pl_profile *profile,
			const struct pl_annotate_options *options, struct pl_diag *diag);
int pl_annotation_print(const struct pl_annotation *annotation, struct pl_outfile *out,
			struct pl_diag *diag);
void pl_annotation_free(struct pl_annotation *annotation);

#endif
