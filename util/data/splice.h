/* SPDX-License-Identifier: GPL-2.0-only */
/* An output made of pieces of a file and of memory, put together on all cores. */
#ifndef PL_DATA_SPLICE_H
#define PL_DATA_SPLICE_H

#include "util/base/outfile.h"
#include "util/base/vec.h"

struct pl_splice_piece {
	u64 end;		/* in the output */
	const u8 *data;		/* or NULL for the file's bytes at ->offset */
	u64 offset;
};

struct pl_splice {
	const struct pl_file *file;
	u64 size;
	PL_VEC(struct pl_splice_piece) pieces;
};

/* These append a piece: 0 or -ENOMEM. @data must stay as it is until the write. */
int pl_splice_memory(struct pl_splice *splice, const u8 *data, size_t size);
int pl_splice_file(struct pl_splice *splice, u64 start, u64 end);

int pl_splice_write(const struct pl_splice *splice, struct pl_outfile *out, struct pl_diag *diag);

static inline void pl_splice_free(struct pl_splice *splice)
{
	pl_vec_free(&splice->pieces);
}

#endif
