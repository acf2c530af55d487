/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A bounds-checked reader. Failure is sticky: after the first overrun every
 * read yields zero, so a parser checks ->failed once, at its end.
 */
#ifndef PL_BASE_CURSOR_H
#define PL_BASE_CURSOR_H

#include "util/base/endian.h"

struct pl_cursor {
	const u8 *start, *pos, *end;
	bool swap;
	bool failed;
};

static inline struct pl_cursor pl_cursor_over(const void *data, size_t size, bool swap)
{
	const u8 *start = size ? data : "";

	return (struct pl_cursor){
		.start = start,
		.pos = start,
		.end = start + size,
		.swap = swap,
	};
}

static inline size_t pl_cursor_left(const struct pl_cursor *cursor)
{
	return cursor->end - cursor->pos;
}

static inline size_t pl_cursor_offset(const struct pl_cursor *cursor)
{
	return cursor->pos - cursor->start;
}

/* Leaves the position at the place that could not be read. */
static inline void pl_cursor_fail(struct pl_cursor *cursor)
{
	cursor->end = cursor->pos;
	cursor->failed = true;
}

/* Steps over @size bytes and returns them, or NULL. */
static inline const u8 *pl_get_bytes(struct pl_cursor *cursor, u64 size)
{
	const u8 *bytes = cursor->pos;

	if (unlikely(size > pl_cursor_left(cursor))) {
		pl_cursor_fail(cursor);
		return NULL;
	}
	cursor->pos += size;
	return bytes;
}

static inline u64 pl_get(struct pl_cursor *cursor, size_t size)
{
	const u8 *bytes = pl_get_bytes(cursor, size);

	return bytes ? pl_load(bytes, size, cursor->swap) : 0;
}

#define pl_get8(cursor)		((u8)pl_get(cursor, 1))
#define pl_get16(cursor)	((u16)pl_get(cursor, 2))
#define pl_get32(cursor)	((u32)pl_get(cursor, 4))
#define pl_get64(cursor)	pl_get(cursor, 8)

/* A string that ends in NUL; "" on failure. */
const char *pl_get_string(struct pl_cursor *cursor);
u64 pl_get_uleb(struct pl_cursor *cursor);
s64 pl_get_sleb(struct pl_cursor *cursor);

#endif
