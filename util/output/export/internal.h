/* SPDX-License-Identifier: GPL-2.0-only */
/* The writer of each format, and what the writers share. */
#ifndef PL_OUTPUT_EXPORT_INTERNAL_H
#define PL_OUTPUT_EXPORT_INTERNAL_H

#include "util/output/export/export.h"

static inline u64 pl_export_value(const struct pl_export_options *options, struct pl_weight weight)
{
	return options->by_count ? weight.count : weight.period;
}

int pl_write_firefox(struct pl_session *session, const struct pl_export_options *options,
		     struct pl_outfile *out, struct pl_diag *diag);
int pl_write_folded(const struct pl_profile *profile, const struct pl_export_options *options,
		    struct pl_outfile *out, struct pl_diag *diag);
int pl_write_flamegraph(const struct pl_profile *profile, const struct pl_export_options *options,
			struct pl_outfile *out, struct pl_diag *diag);
int pl_write_pprof(const struct pl_profile *profile, const struct pl_export_options *options,
		   struct pl_outfile *out, struct pl_diag *diag);

struct pl_flamegraph;

/* Sets the ->line of each box. */
int pl_flamegraph_find_lines(struct pl_flamegraph *graph, struct pl_diag *diag);
int pl_flamegraph_write_page(const struct pl_flamegraph *graph, struct pl_outfile *out,
			     struct pl_diag *diag);

struct pl_ff_profile;

int pl_ff_write_json(struct pl_ff_profile *profile, struct pl_outfile *out, struct pl_diag *diag);

#endif
