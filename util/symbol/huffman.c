// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/huffman.h"

#define END_SYMBOL		256
#define NR_MATCH_SYMBOLS	29
#define NR_DISTANCE_SYMBOLS	30
#define LONGEST_MATCH		258

static u32 number_entry(u32 value, u32 nr_extra)
{
	return value << 16 | nr_extra;
}

/* After the first few, each @step symbols have one more extra bit than those before them. */
static u32 range_entry(u32 least, u32 symbol, u32 step)
{
	u32 nr_extra;

	if (symbol < step)
		return number_entry(least + symbol, 0);
	nr_extra = symbol / step - 1;
	return number_entry(least + ((step + symbol % step) << nr_extra), nr_extra);
}

static u32 literal_entry(u32 symbol)
{
	if (symbol < END_SYMBOL)
		return number_entry(symbol, 0) | PL_HUFFMAN_LITERAL;
	if (symbol == END_SYMBOL)
		return PL_HUFFMAN_END;
	if (symbol == END_SYMBOL + NR_MATCH_SYMBOLS)
		return number_entry(LONGEST_MATCH, 0);
	if (symbol > END_SYMBOL + NR_MATCH_SYMBOLS)
		return PL_HUFFMAN_INVALID;
	return range_entry(3, symbol - END_SYMBOL - 1, 4);
}

static u32 distance_entry(u32 symbol)
{
	return symbol < NR_DISTANCE_SYMBOLS ? range_entry(1, symbol, 2) : PL_HUFFMAN_INVALID;
}

static u32 length_entry(u32 symbol)
{
	return number_entry(symbol, 0);
}

/* A code's highest bit comes first in the input, where it is the lowest. */
static u32 reverse(u32 code, u32 size)
{
	code = (code & 0x5555) << 1 | (code >> 1 & 0x5555);
	code = (code & 0x3333) << 2 | (code >> 2 & 0x3333);
	code = (code & 0x0f0f) << 4 | (code >> 4 & 0x0f0f);
	return __builtin_bswap16(code) >> (16 - size);
}

static u32 with_code_size(u32 entry, u32 size)
{
	return entry + (size << 8 | size);
}

/* Sets the entries whose index begins with the @size bits of @code. */
static void spread(u32 *table, u32 bits, u32 code, u32 size, u32 entry)
{
	for (u32 index = code; index < 1U << bits; index += 1U << size)
		table[index] = entry;
}

/* Codes count upwards, the shorter ones first. Returns false if there are too many. */
static bool find_first_codes(u32 first[PL_MAX_CODE_BITS + 1], const u8 *lengths, u32 nr)
{
	u32 counts[PL_MAX_CODE_BITS + 1] = {}, code = 0;

	for (u32 symbol = 0; symbol < nr; symbol++)
		counts[lengths[symbol]]++;
	for (u32 size = 1; size <= PL_MAX_CODE_BITS; size++) {
		first[size] = code << 1;
		code = first[size] + counts[size];
	}
	return code <= 1U << PL_MAX_CODE_BITS;
}

static __always_inline bool build(u32 *table, u32 bits, const u8 *lengths, u32 nr,
				  u32 (*entry_of)(u32 symbol))
{
	u32 next[PL_MAX_CODE_BITS + 1], used = 1U << bits, more_bits = PL_MAX_CODE_BITS - bits;

	if (!find_first_codes(next, lengths, nr))
		return false;
	spread(table, bits, 0, 0, PL_HUFFMAN_INVALID);
	for (u32 symbol = 0; symbol < nr; symbol++) {
		u32 size = lengths[symbol], code, entry, *link;

		if (!size)
			continue;
		code = reverse(next[size]++, size);
		entry = with_code_size(entry_of(symbol), size);
		if (size <= bits) {
			spread(table, bits, code, size, entry);
			continue;
		}
		link = &table[code % (1U << bits)];
		if (!(*link & PL_HUFFMAN_LINK)) {
			*link = with_code_size(number_entry(used, more_bits), bits);
			*link |= PL_HUFFMAN_LINK;
			spread(table + used, more_bits, 0, 0, PL_HUFFMAN_INVALID);
			used += 1U << more_bits;
		}
		spread(table + pl_huffman_value(*link), more_bits, code >> bits, size - bits,
		       entry);
	}
	return true;
}

bool pl_huffman_build(struct pl_huffman_tables *tables, const u8 *lengths, u32 nr_literals,
		      u32 nr_distances)
{
	return build(tables->literals, PL_LITERAL_BITS, lengths, nr_literals, literal_entry) &&
	       build(tables->distances, PL_DISTANCE_BITS, lengths + nr_literals, nr_distances,
		     distance_entry);
}

bool pl_huffman_build_lengths(u32 table[1 << PL_LENGTH_BITS],
			      const u8 lengths[PL_NR_LENGTH_SYMBOLS])
{
	return build(table, PL_LENGTH_BITS, lengths, PL_NR_LENGTH_SYMBOLS, length_entry);
}
