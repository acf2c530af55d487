/* SPDX-License-Identifier: GPL-2.0-only */
/* The files of an earlier inject that no longer name the code that was mapped from them. */
#ifndef PL_INJECT_LOST_PACKS_H
#define PL_INJECT_LOST_PACKS_H

#include "util/machine/timeline.h"

/*
 * Warns of such files, and has @timeline take their code for anonymous again, so that dumps can
 * name it anew. It must not have its JIT code yet. @symfs may be NULL.
 */
int pl_forget_lost_packs(struct pl_timeline *timeline, const char *symfs, struct pl_diag *diag);

#endif
