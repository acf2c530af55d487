/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PL_AUXTRACE_SPE_PASS_H
#define PL_AUXTRACE_SPE_PASS_H

#include "util/auxtrace/spe/trace.h"

/* Each worker reads and decodes pieces of its own. Adds to the trace's counts. */
int pl_spe_pass_in_file_order(struct pl_spe_trace *trace, const struct pl_trace_pass *pass,
			      void *context, struct pl_diag *diag);

#endif
