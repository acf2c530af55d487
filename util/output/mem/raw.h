/* SPDX-License-Identifier: GPL-2.0-only */
/* mem report -D: a line for each load and store, in time order. */
#ifndef PL_OUTPUT_MEM_RAW_H
#define PL_OUTPUT_MEM_RAW_H

#include "util/base/outfile.h"
#include "util/hist/mem-pass.h"

struct pl_mem_raw_options {
	const char *separator;	/* NULL stands for a space */
	bool physical, page_size, only_named;
};

int pl_mem_print_raw(struct pl_mem_input *input, const struct pl_mem_raw_options *options,
		     struct pl_outfile *out, struct pl_diag *diag);

#endif
