/* SPDX-License-Identifier: GPL-2.0-only */
/* Long text is written in pieces, which are small enough to stay in the CPU's cache. */
#ifndef PL_OUTPUT_FLUSH_H
#define PL_OUTPUT_FLUSH_H

#include "util/base/outfile.h"

#define PL_FLUSH_SIZE ((size_t)64 * 1024)

static inline int pl_flush_if_full(struct pl_outfile *out, struct pl_buffer *text,
				   struct pl_diag *diag)
{
	return text->size < PL_FLUSH_SIZE ? 0 : pl_outfile_flush(out, text, diag);
}

#endif
