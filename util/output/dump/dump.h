/* SPDX-License-Identifier: GPL-2.0-only */
/* The raw dump: every record in hex and decoded, as `perf report -D` prints it. */
#ifndef PL_OUTPUT_DUMP_DUMP_H
#define PL_OUTPUT_DUMP_DUMP_H

#include "util/base/outfile.h"
#include "util/machine/timeline.h"

/* The records, then their statistics. The events must have their names. */
int pl_dump_records(const struct pl_timeline *timeline, bool in_time_order, struct pl_outfile *out,
		    struct pl_diag *diag);

#endif
