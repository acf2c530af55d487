/* SPDX-License-Identifier: GPL-2.0-only */
/* What perf needs to name the JIT code in a hardware trace. */
#ifndef PL_INJECT_TRACE_H
#define PL_INJECT_TRACE_H

#include "util/auxtrace/auxtrace.h"
#include "util/inject/uses.h"

/* Touches each operation's instruction, and the addresses that it leads to. @trace may be NULL. */
int pl_uses_touch_trace(struct pl_uses *uses, struct pl_trace *trace, struct pl_diag *diag);

#endif
