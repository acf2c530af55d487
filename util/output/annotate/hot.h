/* SPDX-License-Identifier: GPL-2.0-only */
/* Which functions an annotation shows. */
#ifndef PL_OUTPUT_ANNOTATE_HOT_H
#define PL_OUTPUT_ANNOTATE_HOT_H

#include "util/output/annotate/annotate.h"

/* Adds up the functions, and chooses those to show. */
int pl_hot_choose(struct pl_annotation *annotation, struct pl_diag *diag);

/* Adds the recording's SPE records, if it has any, to the spots. */
int pl_hot_add_latencies(struct pl_annotation *annotation, struct pl_diag *diag);
void pl_op_counts_add(struct pl_op_counts *sum, const struct pl_op_counts *more);

#endif
