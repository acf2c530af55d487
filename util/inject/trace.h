/* SPDX-License-Identifier: GPL-2.0-only */
/* What perf needs to name the JIT code in a hardware trace. */
#ifndef PL_INJECT_TRACE_H
#define PL_INJECT_TRACE_H

#include "util/auxtrace/auxtrace.h"
#include "util/inject/touch.h"

/* Touches each operation's instruction, and the addresses that it leads to. @trace may be NULL. */
int pl_touch_trace(struct pl_touches *touches, struct pl_trace *trace, struct pl_diag *diag);

#endif
