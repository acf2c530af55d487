/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a JIT function's .eh_frame, and joining many into one. */
#ifndef PL_ELF_EH_FRAME_H
#define PL_ELF_EH_FRAME_H

#include "util/base/buffer.h"
#include "util/base/cursor.h"
#include "util/base/vec.h"
#include "util/elf/fde.h"

/* The table of a function of @size bytes that was loaded at @addr. */
struct pl_eh_frame_reader {
	struct pl_cursor in;
	u64 addr, size;
	bool is_64bit;
};

/* 1 with the next description, 0 at the end, or -EINVAL. Its start counts from the function's. */
int pl_eh_frame_next(struct pl_eh_frame_reader *reader, struct pl_fde *fde);

/* All zeroes, with ->frames.swap set, is an empty table. */
struct pl_eh_frame {
	struct pl_buffer frames, header;
	PL_VEC(struct pl_keyed) index;	/* each description's code, and its offset here */
	size_t cie, cie_size;		/* the last, which the next may share */
};

/* For a function at @offset in the text. */
int pl_eh_frame_add(struct pl_eh_frame *table, const struct pl_fde *fde, u64 offset);
size_t pl_eh_frame_header_size(const struct pl_eh_frame *table);
size_t pl_eh_frame_size(const struct pl_eh_frame *table);
/* The frames follow the header, which lies at @header_addr. */
int pl_eh_frame_finish(struct pl_eh_frame *table, u64 header_addr, u64 text_addr);
void pl_eh_frame_free(struct pl_eh_frame *table);

#endif
