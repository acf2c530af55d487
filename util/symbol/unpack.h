/* SPDX-License-Identifier: GPL-2.0-only */
/* Compressed files and ELF sections. */
#ifndef PL_SYMBOL_UNPACK_H
#define PL_SYMBOL_UNPACK_H

#include "util/base/file.h"

enum pl_packing_kind {
	PL_PACKED_NOT,
	PL_PACKED_ZLIB,
	PL_PACKED_ZSTD,
	PL_PACKED_UNKNOWN,
};

/* Where a file stores the bytes of a section, and how. */
struct pl_stored {
	enum pl_packing_kind packing;
	u64 offset, stored_size;
	u64 size;		/* once unpacked */
};

/* Whether @stored_size bytes can unpack to @size. A header's word alone must not size a buffer. */
bool pl_unpack_is_possible(enum pl_packing_kind packing, u64 stored_size, u64 size);
/* How much memory pl_unpack_stored() needs, which is a little more than ->size. */
u64 pl_unpack_room(const struct pl_stored *stored);
/* Leaves the ->size bytes at the start of @room. Returns 1, 0 if they are damaged, or -ENOMEM. */
int pl_unpack_stored(const struct pl_file *file, const struct pl_stored *stored, u8 *room);

/*
 * Fills the empty @out with the content of a gzip, xz or zstd file. Returns 1; 0 if @packed is
 * none of these, is damaged or holds more than @limit bytes; or -ENOMEM.
 */
int pl_unpack_file(struct pl_bytes packed, size_t limit, struct pl_buffer *out);

#endif
