/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes one gzip stream, whose blocks are compressed on all cores. */
#ifndef PL_BASE_GZIP_H
#define PL_BASE_GZIP_H

#include "util/base/outfile.h"

/* A smaller block would compress worse, since it cannot refer to the one before it. */
#define PL_GZIP_BLOCK_SIZE ((size_t)1 << 20)

/*
 * Appends the next bytes to the empty @block, as a rule until it has PL_GZIP_BLOCK_SIZE. Returns
 * 1 if there is more to come, 0 at the end, or an error. The calls come one at a time, but on any
 * thread.
 */
typedef int (*pl_produce_fn)(void *context, struct pl_buffer *block, struct pl_diag *diag);

/* The bytes written do not depend on the number of cores. */
int pl_gzip_write(struct pl_outfile *out, pl_produce_fn produce, void *context,
		  struct pl_diag *diag);

#endif
