/* SPDX-License-Identifier: GPL-2.0-only */
/* A fast hash that gives the same value on every host. Not cryptographic. */
#ifndef PL_BASE_HASH_H
#define PL_BASE_HASH_H

#include "util/base/endian.h"

static inline u64 pl_hash_word(u64 hash, u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 29;
}

static inline u64 pl_hash(const void *data, size_t size, u64 seed)
{
	u64 hash = pl_hash_word(seed, size), tail = 0;
	const u8 *bytes = data;

	/* Mixed only once, a word could undo a change in the one before it, whatever the seed. */
	for (; size >= 8; size -= 8, bytes += 8)
		hash = pl_hash_word(hash, pl_hash_word(seed, pl_load64(bytes, PL_HOST_BIG_ENDIAN)));
	while (size)
		tail = tail << 8 | bytes[--size];
	return pl_hash_word(pl_hash_word(hash, tail), seed);
}

#endif
