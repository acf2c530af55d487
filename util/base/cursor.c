// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/cursor.h"

const char *pl_get_string(struct pl_cursor *cursor)
{
	const u8 *nul = memchr(cursor->pos, 0, pl_cursor_left(cursor));

	if (!nul) {
		pl_cursor_fail(cursor);
		return "";
	}
	return (const char *)pl_get_bytes(cursor, nul + 1 - cursor->pos);
}

static u64 get_leb(struct pl_cursor *cursor, bool is_signed)
{
	unsigned int shift = 0;
	u64 value = 0;
	u8 byte;

	do {
		byte = pl_get8(cursor);
		if (shift < 64) {
			value |= (u64)(byte & 0x7f) << shift;
			shift += 7;
		}
	} while (byte & 0x80);

	if (is_signed && shift < 64 && (byte & 0x40))
		value |= ~0ULL << shift;
	return value;
}

u64 pl_get_uleb(struct pl_cursor *cursor)
{
	return get_leb(cursor, false);
}

s64 pl_get_sleb(struct pl_cursor *cursor)
{
	return get_leb(cursor, true);
}
