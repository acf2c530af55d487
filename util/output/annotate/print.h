/* SPDX-License-Identifier: GPL-2.0-only */
/* The text for one function, in the layout of perf's --stdio or --stdio2. */
#ifndef PL_OUTPUT_ANNOTATE_PRINT_H
#define PL_OUTPUT_ANNOTATE_PRINT_H

#include "util/output/annotate/listing.h"

int pl_put_annotated_function(struct pl_buffer *out, const struct pl_annotation *annotation,
			      const struct pl_hot_function *function, struct pl_lister *lister,
			      struct pl_diag *diag);

#endif
