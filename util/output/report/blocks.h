/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of perf report --total-cycles. */
#ifndef PL_OUTPUT_REPORT_BLOCKS_H
#define PL_OUTPUT_REPORT_BLOCKS_H

#include "util/base/outfile.h"
#include "util/hist/blocks.h"
#include "util/output/report/options.h"

int pl_report_print_blocks(const struct pl_blocks *blocks, const struct pl_report_options *options,
			   struct pl_outfile *out, struct pl_diag *diag);

#endif
