/* SPDX-License-Identifier: GPL-2.0-only */
/* The lists of a recording's events and build ids. */
#ifndef PL_OUTPUT_DUMP_LISTS_H
#define PL_OUTPUT_DUMP_LISTS_H

#include "util/data/recording.h"

struct pl_event_list_style {
	bool frequency, attrs, groups, trace_fields;
};

/* Both take a recording that is open, and scan it only if its header does not say enough. */
int pl_list_events(struct pl_recording *rec, const struct pl_event_list_style *style,
		   struct pl_buffer *out, struct pl_diag *diag);
int pl_list_build_ids(struct pl_recording *rec, bool only_sampled, struct pl_buffer *out,
		      struct pl_diag *diag);

#endif
