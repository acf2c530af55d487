/* SPDX-License-Identifier: GPL-2.0-only */
/* What perf needs to name the JIT code in an Arm SPE trace. */
#ifndef PL_INJECT_SPE_H
#define PL_INJECT_SPE_H

#include "util/data/writer.h"
#include "util/inject/uses.h"
#include "util/auxtrace/spe/trace.h"

/* Touches each record's instruction, and the addresses that it leads to. */
int pl_uses_touch_spe(struct pl_uses *uses, struct pl_spe_trace *trace, struct pl_diag *diag);

/*
 * perf takes TIME_CONV at its word even under -k, and would then meet our
 * mappings at the wrong time. This puts the trace's skew into that record.
 */
int pl_edit_spe_clock(const struct pl_spe_trace *trace, struct pl_edits *edits);

#endif
