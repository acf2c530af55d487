/* SPDX-License-Identifier: GPL-2.0-only */
/* The tree of a recording's threads, as `perf report --tasks` and `--mmaps` print it. */
#ifndef PL_OUTPUT_DUMP_TASKS_H
#define PL_OUTPUT_DUMP_TASKS_H

#include "util/base/outfile.h"
#include "util/data/recording.h"

/* Scans @rec. Each thread is shown as it was in the end, and of a reused id only the last. */
int pl_dump_tasks(struct pl_recording *rec, bool with_mappings, struct pl_outfile *out,
		  struct pl_diag *diag);

#endif
