/* SPDX-License-Identifier: GPL-2.0-only */
/* Which functions an annotation shows. */
#ifndef PL_OUTPUT_ANNOTATE_HOT_H
#define PL_OUTPUT_ANNOTATE_HOT_H

#include "util/output/annotate/annotate.h"

/* Adds up the functions, and chooses those to show. */
int pl_hot_choose(struct pl_annotation *annotation, struct pl_diag *diag);

#endif
