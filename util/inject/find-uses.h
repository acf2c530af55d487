/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the JIT functions that a recording uses, in its samples and in its hardware trace. */
#ifndef PL_INJECT_FIND_USES_H
#define PL_INJECT_FIND_USES_H

#include "util/auxtrace/auxtrace.h"
#include "util/inject/uses.h"

/*
 * Fills the ->table and ->account of @uses. Each operation of @trace, which may be NULL, uses its
 * instruction and the addresses that it leads to.
 */
int pl_find_uses(struct pl_uses *uses, struct pl_trace *trace, struct pl_diag *diag);

#endif
