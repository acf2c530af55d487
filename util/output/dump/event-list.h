/* SPDX-License-Identifier: GPL-2.0-only */
/* The list of a recording's events, as perf evlist prints it. */
#ifndef PL_OUTPUT_DUMP_EVENT_LIST_H
#define PL_OUTPUT_DUMP_EVENT_LIST_H

#include "util/data/recording.h"

struct pl_event_list_style {
	bool frequency, attrs, groups, trace_fields;
};

/* Takes a recording that is open, and scans it only if its header does not say enough. */
int pl_list_events(struct pl_recording *rec, const struct pl_event_list_style *style,
		   struct pl_buffer *out, struct pl_diag *diag);

#endif
