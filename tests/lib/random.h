/* SPDX-License-Identifier: GPL-2.0-only */
/* Seeded numbers for property tests: the same on every run and host. */
#ifndef PL_TESTS_LIB_RANDOM_H
#define PL_TESTS_LIB_RANDOM_H

#include "util/base/hash.h"

static inline u64 random_next(u64 *state)
{
	return pl_hash_word(pl_hash_word(++*state, 0x5eed), 1);
}

static inline u64 random_below(u64 *state, u64 limit)
{
	return random_next(state) % limit;
}

#endif
