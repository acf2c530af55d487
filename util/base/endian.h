/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Loads and stores at any alignment. Byte order belongs to the file: @swap
 * says that it differs from the host's.
 */
#ifndef PL_BASE_ENDIAN_H
#define PL_BASE_ENDIAN_H

#include "util/base/types.h"

#define PL_HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static inline bool pl_is_big_endian(bool swap)
{
	return swap != PL_HOST_BIG_ENDIAN;
}

static inline bool pl_needs_swap(bool big_endian)
{
	return big_endian != PL_HOST_BIG_ENDIAN;
}

#define PL_DEFINE_ACCESS(bits)						\
static inline u##bits pl_load##bits(const void *from, bool swap)	\
{									\
	u##bits value;							\
									\
	memcpy(&value, from, sizeof(value));				\
	return swap ? __builtin_bswap##bits(value) : value;		\
}									\
static inline void pl_store##bits(void *to, u##bits value, bool swap)	\
{									\
	if (swap)							\
		value = __builtin_bswap##bits(value);			\
	memcpy(to, &value, sizeof(value));				\
}

PL_DEFINE_ACCESS(16)
PL_DEFINE_ACCESS(32)
PL_DEFINE_ACCESS(64)

/* An integer of 1, 2, 4 or 8 bytes. */
static inline u64 pl_load(const void *from, size_t size, bool swap)
{
	if (size == 8)
		return pl_load64(from, swap);
	if (size == 4)
		return pl_load32(from, swap);
	return size == 2 ? pl_load16(from, swap) : *(const u8 *)from;
}

static inline void pl_store(void *to, u64 value, size_t size, bool swap)
{
	if (size == 8)
		pl_store64(to, value, swap);
	else if (size == 4)
		pl_store32(to, value, swap);
	else if (size == 2)
		pl_store16(to, value, swap);
	else
		*(u8 *)to = value;
}

/* An array of 64-bit words, left in the file's byte order. */
struct pl_words {
	const u8 *data;
	u32 nr;
	bool swap;
};

static inline u64 pl_word(const struct pl_words *words, size_t index)
{
	return pl_load64(words->data + 8 * index, words->swap);
}

#endif
