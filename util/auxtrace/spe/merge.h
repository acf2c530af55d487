/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PL_AUXTRACE_SPE_MERGE_H
#define PL_AUXTRACE_SPE_MERGE_H

#include "util/auxtrace/spe/trace.h"

/* Merges the queues and the recording's own records by time. Adds to the trace's counts. */
int pl_spe_pass_in_time_order(struct pl_spe_trace *trace, const struct pl_trace_pass *pass,
			      void *context, struct pl_diag *diag);

#endif
