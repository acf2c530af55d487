/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a recording itself says about the files that it sampled, so that they need not be at hand.
 *
 * Ours holds the answers that each dso gave, when the recording was made, to the questions that
 * its samples raise. simpleperf's and hiperf's hold the sampled symbols. A dso asks here first, and
 * turns to its file only for what is not here.
 */
#ifndef PL_SYMBOL_STORED_H
#define PL_SYMBOL_STORED_H

#include "util/header/header.h"
#include "util/symbol/dso.h"

/* The answers of all dsos, for pl_dsos_options.stored. */
struct pl_stored_dsos;

/* The offset in its file from which the code of @path was mapped; 0 if it was not. */
typedef u64 (*pl_code_offset_fn)(const void *context, const char *path);

/*
 * Reads whichever of the three forms @header has; *@result stays NULL if it has none. Returns 0 or
 * -ENOMEM, and warns of damage. @path is the recording's, and @header must outlive the result.
 */
int pl_stored_dsos_read(struct pl_stored_dsos **result, const struct pl_header *header,
			const char *path, pl_code_offset_fn code_offset, const void *context,
			struct pl_diag *diag);
void pl_stored_dsos_free(struct pl_stored_dsos *stored);

#endif
