/* SPDX-License-Identifier: GPL-2.0-only */
/* A comparison as JSON. Documentation/json.md has the shape. */
#ifndef PL_OUTPUT_DIFF_JSON_H
#define PL_OUTPUT_DIFF_JSON_H

#include "util/base/outfile.h"
#include "util/base/warnings.h"
#include "util/hist/diff.h"

int pl_diff_print_json(const struct pl_diff *diff, const struct pl_warning_list *warnings,
		       struct pl_outfile *out, struct pl_diag *diag);

#endif
