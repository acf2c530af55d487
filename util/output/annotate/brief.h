/* SPDX-License-Identifier: GPL-2.0-only */
/* Instructions as perf's browser and --stdio2 have them. */
#ifndef PL_OUTPUT_ANNOTATE_BRIEF_H
#define PL_OUTPUT_ANNOTATE_BRIEF_H

#include "util/output/annotate/listing.h"

/*
 * Appends the instruction, safe to print. A name, or an offset in the function that starts at
 * @address, takes the place of the target's address.
 */
void pl_put_brief_instruction(struct pl_buffer *out, const struct pl_listed *listed, u64 address);

/* An arrow that says where the instruction goes, or else a space. */
const char *pl_flow_arrow(const struct pl_listed *listed, u64 address, bool in_unicode);

#endif
