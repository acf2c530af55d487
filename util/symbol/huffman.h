/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tables for decoding the Huffman codes of a deflate block (RFC 1951).
 *
 * The next few bits of the input are the index of an entry, which says how many of them the code
 * takes and what it means. The entry of a longer code links to a second table for its other bits.
 */
#ifndef PL_SYMBOL_HUFFMAN_H
#define PL_SYMBOL_HUFFMAN_H

#include "util/base/types.h"

#define PL_MAX_CODE_BITS	15
#define PL_NR_LENGTH_SYMBOLS	19

/* How many bits index each kind of table. */
#define PL_LITERAL_BITS		11
#define PL_DISTANCE_BITS	8
#define PL_LENGTH_BITS		7

/* At worst, each symbol has a second table to itself. */
#define PL_HUFFMAN_ENTRIES(bits, nr_symbols) \
	((1 << (bits)) + ((nr_symbols) << (PL_MAX_CODE_BITS - (bits))))

struct pl_huffman_tables {
	u32 literals[PL_HUFFMAN_ENTRIES(PL_LITERAL_BITS, 288)];	/* and the lengths of matches */
	u32 distances[PL_HUFFMAN_ENTRIES(PL_DISTANCE_BITS, 32)];
};

/* An entry without any of these is a number: its value, plus that of its extra bits. */
enum {
	PL_HUFFMAN_LITERAL	= 1 << 12,
	PL_HUFFMAN_END		= 1 << 13,	/* of the block */
	PL_HUFFMAN_LINK		= 1 << 14,	/* its number is the index of another entry */
	PL_HUFFMAN_INVALID	= 1 << 15,
};

/* The bits of the code, and its extra bits with them. */
static inline unsigned int pl_huffman_size(u32 entry)
{
	return entry & 0x3f;
}

static inline unsigned int pl_huffman_code_size(u32 entry)
{
	return entry >> 8 & 0xf;
}

static inline u32 pl_huffman_value(u32 entry)
{
	return entry >> 16;
}

/* The number that @entry stands for, if the input begins with @bits. */
static inline u32 pl_huffman_number(u32 entry, u64 bits)
{
	bits &= BIT_ULL(pl_huffman_size(entry)) - 1;
	return pl_huffman_value(entry) + (bits >> pl_huffman_code_size(entry));
}

/* @lengths has the size of each symbol's code. These return false if no such code can exist. */
bool pl_huffman_build(struct pl_huffman_tables *tables, const u8 *lengths, u32 nr_literals,
		      u32 nr_distances);
/* For the code in which a block's header gives those lengths. A value is the symbol itself. */
bool pl_huffman_build_lengths(u32 table[1 << PL_LENGTH_BITS],
			      const u8 lengths[PL_NR_LENGTH_SYMBOLS]);

#endif
