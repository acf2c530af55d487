/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps an output from replacing what it is made of. */
#ifndef PL_ATTACH_INPUTS_H
#define PL_ATTACH_INPUTS_H

#include "util/machine/timeline.h"

/* Fails if @path, or standard output for "-", is the recording or one of its dumps and maps. */
int pl_spare_inputs(const struct pl_timeline *timeline, const char *path, struct pl_diag *diag);

#endif
