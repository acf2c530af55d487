/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel hands over a stretch of trace just after its last record, on the same CPU and nearly
 * always in the same task. A look at some of those pairs tells how the trace's clock and thread
 * ids relate to the recording's.
 */
#ifndef PL_AUXTRACE_SPE_PROBE_H
#define PL_AUXTRACE_SPE_PROBE_H

#include "util/auxtrace/spe/trace.h"

/* Sets ->drift and ->has_foreign_tids. */
int pl_spe_probe(struct pl_spe_trace *trace, struct pl_diag *diag);

#endif
