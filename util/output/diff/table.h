/* SPDX-License-Identifier: GPL-2.0-only */
/* A comparison in the layout of perf diff, with the times and a verdict beside the shares. */
#ifndef PL_OUTPUT_DIFF_TABLE_H
#define PL_OUTPUT_DIFF_TABLE_H

#include "util/base/outfile.h"
#include "util/output/diff/options.h"

int pl_diff_print(const struct pl_diff *diff, const struct pl_diff_options *options,
		  struct pl_outfile *out, struct pl_diag *diag);

#endif
