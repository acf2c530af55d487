/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Under `perf record -S` the driver goes round and round its ring, and perf copies the newest part
 * of the ring whenever it is signalled. Positions are then places in the ring, not in the trace,
 * and two snapshots that are less than a lap apart hold some of the same records.
 */
#ifndef PL_AUXTRACE_SPE_SNAPSHOT_H
#define PL_AUXTRACE_SPE_SNAPSHOT_H

#include "util/auxtrace/spe/trace.h"

/* Counts the laps into the positions of the handovers and the buffers. */
void pl_spe_unroll_ring(struct pl_spe_trace *trace);
/* Cuts from each buffer what the one before it already gave. */
int pl_spe_drop_overlaps(struct pl_spe_trace *trace, struct pl_diag *diag);

#endif
