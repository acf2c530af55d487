/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A large .debug_info that zlib compressed, of which only the units that are hit are kept.
 *
 * The section is one stream, so it is first run through once. That keeps its front and the head of
 * each unit, and divides the rest into chunks of whole units, each with a point from which
 * unpacking can resume. A chunk is unpacked a second time when it is first read.
 */
#ifndef PL_SYMBOL_DWARF_CHUNKS_H
#define PL_SYMBOL_DWARF_CHUNKS_H

#include "util/symbol/dwarf/file.h"

/* This much is not worth unpacking twice. The front also has the units that dwz shares. */
#define PL_DWARF_KEPT_INFO (64 << 20)

/* The chunk that holds @offset, unless it is read already; or NULL. */
struct pl_dwarf_chunk *pl_dwarf_unread_chunk(const struct pl_dwarf_section *info, u64 offset);

/*
 * The section must have its ->bytes and ->has_page. These return its new state: 1, -EINVAL if it
 * is damaged, or -ENOMEM.
 */
int pl_dwarf_find_chunks(struct pl_dwarf_section *info, const struct pl_file *from, bool swap);
int pl_dwarf_read_chunk(struct pl_dwarf_section *info, struct pl_dwarf_chunk *chunk,
			const struct pl_file *from);
/* Does the slow part of that ahead of time. Any thread may, while another uses the section. */
int pl_dwarf_unpack_chunk(struct pl_dwarf_section *info, struct pl_dwarf_chunk *chunk,
			  const struct pl_file *from);

void pl_dwarf_free_chunks(struct pl_dwarf_section *info);

#endif
