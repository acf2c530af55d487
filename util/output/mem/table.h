/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of perf-lite spe: misses, latencies and data sources, with each operation once. */
#ifndef PL_OUTPUT_MEM_TABLE_H
#define PL_OUTPUT_MEM_TABLE_H

#include "util/base/outfile.h"
#include "util/hist/mem-rows.h"

int pl_mem_print_table(const struct pl_mem_rows *rows, const struct pl_mem_input *input,
		       struct pl_outfile *out, struct pl_diag *diag);

#endif
