/* SPDX-License-Identifier: GPL-2.0-only */
/* The samples that perf makes of an SPE record. See struct pl_trace_ops. */
#ifndef PL_AUXTRACE_SPE_SYNTH_H
#define PL_AUXTRACE_SPE_SYNTH_H

#include "util/auxtrace/spe/spe.h"

u32 pl_spe_events(const struct pl_traced_op *op);
void pl_spe_synthesise(const struct pl_traced_op *op, const struct pl_itrace *itrace,
		       enum pl_itrace_event event, struct pl_sample *sample,
		       struct pl_trace_branches *branches);

#endif
