/* SPDX-License-Identifier: GPL-2.0-only */
/* The list of a recording's files and their build ids, as perf buildid-list prints it. */
#ifndef PL_OUTPUT_DUMP_BUILD_ID_LIST_H
#define PL_OUTPUT_DUMP_BUILD_ID_LIST_H

#include "util/data/recording.h"

/* Takes a recording that is open, and scans it only if its header does not say enough. */
int pl_list_build_ids(struct pl_recording *rec, bool only_sampled, struct pl_buffer *out,
		      struct pl_diag *diag);

#endif
