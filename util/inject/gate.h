/* SPDX-License-Identifier: GPL-2.0-only */
/* inject --max-unnamed: refusing a recording whose samples could not be named well enough. */
#ifndef PL_INJECT_GATE_H
#define PL_INJECT_GATE_H

#include "util/inject/inject.h"

/*
 * Names all samples of the open recording @rec, which it leaves as it is. If more than @max_percent
 * of them lack a name that this inject should give, it warns of the causes and fails.
 */
int pl_inject_gate(const struct pl_recording *rec, double max_percent,
		   const struct pl_inject_options *options, const struct pl_jit_options *jit,
		   struct pl_diag *diag);

#endif
