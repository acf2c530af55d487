/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PL_OUTPUT_SPE_CSV_H
#define PL_OUTPUT_SPE_CSV_H

#include "util/base/outfile.h"
#include "util/hist/mem-pass.h"

/* Prints a row for each record of @input, whose trace must be SPE, in time order. */
int pl_spe_print_csv(struct pl_mem_input *input, bool full_source_path,
		     struct pl_outfile *out, struct pl_diag *diag);

#endif
