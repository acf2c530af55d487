/* SPDX-License-Identifier: GPL-2.0-only */
/* The two kinds of line that make up nearly all of a raw dump, printed without printf. */
#ifndef PL_OUTPUT_DUMP_HEX_H
#define PL_OUTPUT_DUMP_HEX_H

#include "util/base/buffer.h"

/* Rows of 16 bytes, in hex and as characters. @size is that of a record at most. */
void pl_put_hex_rows(struct pl_buffer *out, const u8 *data, u16 size);

/* "..... %2d: %016x\n" for one address, and for the first @nr of @words, numbered from 0. */
void pl_put_numbered_word(struct pl_buffer *out, u64 number, u64 word);
void pl_put_numbered_words(struct pl_buffer *out, const struct pl_words *words, u32 nr);

#endif
