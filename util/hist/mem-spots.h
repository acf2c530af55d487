/* SPDX-License-Identifier: GPL-2.0-only */
/* Latencies and misses by instruction, for annotation. */
#ifndef PL_HIST_MEM_SPOTS_H
#define PL_HIST_MEM_SPOTS_H

#include "util/hist/functions.h"
#include "util/profile/trace-source.h"

/* Adds each operation of @trace that the filters let through to its spot in a chosen function. */
int pl_hot_spots_add_trace(struct pl_hot_functions *functions, struct pl_trace *trace,
			   struct pl_diag *diag);

#endif
