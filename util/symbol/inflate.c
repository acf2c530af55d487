// SPDX-License-Identifier: GPL-2.0-only
#include <libdeflate.h>

#include "util/base/endian.h"
#include "util/symbol/huffman.h"
#include "util/symbol/inflate.h"

#define IN_SIZE		(128 << 10)
#define OUT_SIZE	(256 << 10)
/* This much input holds any block's header, and this much room any step of the inner loop. */
#define SLACK		1024

/* The next bits of the input, the earliest lowest. */
struct bits {
	u64 word;
	unsigned int nr;
	const u8 *next;		/* the first byte that is not counted in ->nr */
};

struct pl_inflater {
	const struct pl_file *file;
	const struct pl_stored *stored;
	struct bits bits;
	u64 in_offset, out_offset;	/* of the two buffers */
	size_t nr_out;
	bool is_checked;
	u32 checksum;			/* of all output, if it is checked */
	struct pl_inflate_block block;
	struct pl_huffman_tables tables;
	u8 in[IN_SIZE + SLACK], out[OUT_SIZE + SLACK];
};

/* Makes at least 56 bits available. Bits that are loaded twice are equal, so they do no harm. */
static __always_inline void fill(struct bits *bits)
{
	bits->word |= pl_load64(bits->next, pl_needs_swap(false)) << bits->nr;
	bits->next += (63 - bits->nr) / 8;
	bits->nr |= 56;
}

static __always_inline void drop(struct bits *bits, unsigned int nr)
{
	bits->word >>= nr;
	bits->nr -= nr;
}

static __always_inline u32 take(struct bits *bits, unsigned int nr)
{
	u32 value = bits->word & (BIT_ULL(nr) - 1);

	drop(bits, nr);
	return value;
}

static u32 get(struct bits *bits, unsigned int nr)
{
	fill(bits);
	return take(bits, nr);
}

static u64 position_in_bits(const struct pl_inflater *inflater)
{
	return 8 * (inflater->in_offset + (inflater->bits.next - inflater->in)) - inflater->bits.nr;
}

/* Zeroes follow the stream's end, so that the inner loop need not look for it. */
static bool read_input(struct pl_inflater *inflater, u64 position)
{
	const struct pl_stored *stored = inflater->stored;
	u64 size = min(pl_sub_saturating(stored->stored_size, position / 8), sizeof(inflater->in));
	struct pl_diag unheard = {};

	inflater->in_offset = position / 8;
	inflater->bits = (struct bits){ .next = inflater->in };
	memset(inflater->in + size, 0, sizeof(inflater->in) - size);
	if (pl_file_read(inflater->file, inflater->in, size, stored->offset + position / 8,
			 &unheard))
		return false;
	get(&inflater->bits, position % 8);
	return true;
}

static bool has_input(struct pl_inflater *inflater)
{
	u64 position = position_in_bits(inflater);

	if (position > 8 * inflater->stored->stored_size)
		return false;
	return inflater->bits.next < inflater->in + IN_SIZE || read_input(inflater, position);
}

static bool build_tables(struct pl_inflater *inflater)
{
	const struct pl_inflate_block *block = &inflater->block;

	return pl_huffman_build(&inflater->tables, block->lengths, block->nr_literals,
				block->nr_distances);
}

static void set_fixed_lengths(struct pl_inflate_block *block)
{
	block->nr_literals = 288;
	block->nr_distances = 32;
	memset(block->lengths, 8, 288);
	memset(block->lengths + 144, 9, 256 - 144);
	memset(block->lengths + 256, 7, 280 - 256);
	memset(block->lengths + 288, 5, 32);
}

/* The lengths of a block's codes are themselves coded. The last three symbols stand for runs. */
static bool read_lengths(struct bits *bits, struct pl_inflate_block *block)
{
	static const u8 order[PL_NR_LENGTH_SYMBOLS] = {
		16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15,
	};
	u32 table[1 << PL_LENGTH_BITS], nr_own, total;
	u8 own[PL_NR_LENGTH_SYMBOLS] = {};

	block->nr_literals = 257 + get(bits, 5);
	block->nr_distances = 1 + get(bits, 5);
	total = block->nr_literals + block->nr_distances;
	nr_own = 4 + get(bits, 4);
	for (u32 i = 0; i < nr_own; i++)
		own[order[i]] = get(bits, 3);
	if (!pl_huffman_build_lengths(table, own))
		return false;

	for (u32 at = 0, run; at < total; at += run) {
		u32 entry, length;

		fill(bits);
		entry = table[bits->word % ARRAY_SIZE(table)];
		drop(bits, pl_huffman_size(entry));
		length = pl_huffman_value(entry);
		if ((entry & PL_HUFFMAN_INVALID) || (length == 16 && !at))
			return false;
		if (length < 16)
			run = 1;
		else if (length < 18)
			run = 3 + take(bits, length == 16 ? 2 : 3);
		else
			run = 11 + take(bits, 7);
		if (length >= 16)
			length = length == 16 ? block->lengths[at - 1] : 0;
		if (run > total - at)
			return false;
		memset(block->lengths + at, length, run);
	}
	return true;
}

static bool start_block(struct pl_inflater *inflater)
{
	enum { STORED, FIXED_CODES, OWN_CODES };
	struct pl_inflate_block *block = &inflater->block;
	struct bits *bits = &inflater->bits;
	u32 type;

	if (block->is_last)
		return false;
	block->is_last = get(bits, 1);
	type = get(bits, 2);
	if (type == STORED) {
		drop(bits, bits->nr % 8);
		block->kind = PL_BLOCK_STORED;
		block->nr_stored = get(bits, 16);
		return (block->nr_stored ^ get(bits, 16)) == 0xffff;
	}
	block->kind = PL_BLOCK_CODED;
	if (type == FIXED_CODES)
		set_fixed_lengths(block);
	else if (type != OWN_CODES || !read_lengths(bits, block))
		return false;
	return build_tables(inflater);
}

static void copy_stored(struct pl_inflater *inflater, size_t goal)
{
	struct pl_inflate_block *block = &inflater->block;

	for (; block->nr_stored && inflater->nr_out < goal; block->nr_stored--) {
		if (inflater->bits.next >= inflater->in + IN_SIZE)
			return;
		inflater->out[inflater->nr_out++] = get(&inflater->bits, 8);
	}
	if (!block->nr_stored)
		block->kind = PL_BLOCK_NONE;
}

/* It may write a few bytes too many. */
static __always_inline void copy_match(u8 *to, u32 distance, u32 length)
{
	const u8 *from = to - distance, *end = to + length;

	if (likely(distance >= 16)) {
		do {
			memcpy(to, from, 16);
			memcpy(to + 16, from + 16, 16);
			to += 32;
			from += 32;
		} while (to < end);
	} else if (distance >= 8) {
		for (; to < end; to += 8, from += 8)
			memcpy(to, from, 8);
	} else {
		while (to < end)
			*to++ = *from++;
	}
}

/* Returns what @entry stands for, and drops its bits. */
static __always_inline u32 take_number(struct bits *bits, u32 entry)
{
	u32 number = pl_huffman_number(entry, bits->word);

	drop(bits, pl_huffman_size(entry));
	return number;
}

/*
 * Nearly all the time is spent here. Local copies of the state stay in registers.
 *
 * After a fill, all 64 bits are valid. A match takes up to 48, so the next entry can be looked up
 * without waiting for the next fill.
 */
static bool decode(struct pl_inflater *inflater, size_t goal)
{
	const u32 *literals = inflater->tables.literals, *distances = inflater->tables.distances;
	u8 *out = inflater->out + inflater->nr_out, *end = inflater->out + goal;
	const u8 *in_end = inflater->in + IN_SIZE;
	struct bits bits = inflater->bits;
	u32 entry, length, distance;

	fill(&bits);
	entry = literals[bits.word % BIT_ULL(PL_LITERAL_BITS)];
	do {
		if (entry & PL_HUFFMAN_LITERAL) {
			*out++ = pl_huffman_value(entry);
			drop(&bits, pl_huffman_size(entry));
			entry = literals[bits.word % BIT_ULL(PL_LITERAL_BITS)];
			fill(&bits);
			continue;
		}
		if (unlikely(entry & (PL_HUFFMAN_LINK | PL_HUFFMAN_END | PL_HUFFMAN_INVALID))) {
			if (entry & PL_HUFFMAN_LINK) {
				entry = literals[pl_huffman_number(entry, bits.word)];
				continue;
			}
			if (entry & PL_HUFFMAN_INVALID)
				return false;
			drop(&bits, pl_huffman_size(entry));
			inflater->block.kind = PL_BLOCK_NONE;
			break;
		}
		length = take_number(&bits, entry);
		entry = distances[bits.word % BIT_ULL(PL_DISTANCE_BITS)];
		if (unlikely(entry & PL_HUFFMAN_LINK))
			entry = distances[pl_huffman_number(entry, bits.word)];
		distance = take_number(&bits, entry);
		if (unlikely((entry & PL_HUFFMAN_INVALID) || distance > out - inflater->out))
			return false;
		entry = literals[bits.word % BIT_ULL(PL_LITERAL_BITS)];
		fill(&bits);
		copy_match(out, distance, length);
		out += length;
	} while (out < end && bits.next < in_end);
	inflater->bits = bits;
	inflater->nr_out = out - inflater->out;
	return true;
}

static void keep_only_window(struct pl_inflater *inflater)
{
	size_t dropped = inflater->nr_out - PL_INFLATE_WINDOW;

	memmove(inflater->out, inflater->out + dropped, PL_INFLATE_WINDOW);
	inflater->out_offset += dropped;
	inflater->nr_out = PL_INFLATE_WINDOW;
}

/* Makes some progress towards the offset @goal, which lies ahead. */
static bool step(struct pl_inflater *inflater, u64 goal)
{
	size_t before;

	if (inflater->nr_out >= OUT_SIZE)
		keep_only_window(inflater);
	before = inflater->nr_out;
	goal = min(goal - inflater->out_offset, OUT_SIZE);
	if (!has_input(inflater))
		return false;
	if (inflater->block.kind == PL_BLOCK_NONE)
		return start_block(inflater);
	if (inflater->block.kind == PL_BLOCK_STORED)
		copy_stored(inflater, goal);
	else if (!decode(inflater, goal))
		return false;
	if (inflater->is_checked)
		inflater->checksum = libdeflate_adler32(inflater->checksum, inflater->out + before,
							inflater->nr_out - before);
	return true;
}

static u64 unpacked_size(const struct pl_inflater *inflater)
{
	return inflater->out_offset + inflater->nr_out;
}

bool pl_inflate(struct pl_inflater *inflater, u64 start, u64 end, u8 *to)
{
	for (;;) {
		u64 size = pl_sub_saturating(min(end, unpacked_size(inflater)), start);

		if (start < inflater->out_offset)
			return false;
		if (size)
			memcpy(to, inflater->out + (start - inflater->out_offset), size);
		start += size;
		to += size;
		if (unpacked_size(inflater) >= end)
			return true;
		if (!step(inflater, end))
			return false;
	}
}

bool pl_inflate_finish(struct pl_inflater *inflater)
{
	u64 size = inflater->stored->size;
	struct bits *bits = &inflater->bits;
	u32 stated = 0;

	while (!inflater->block.is_last || inflater->block.kind != PL_BLOCK_NONE) {
		if (unpacked_size(inflater) > size || !step(inflater, size + 1))
			return false;
	}
	drop(bits, bits->nr % 8);
	for (int i = 0; i < 4; i++)
		stated = stated << 8 | get(bits, 8);
	return unpacked_size(inflater) == size && stated == inflater->checksum &&
	       has_input(inflater);
}

void pl_inflater_save(const struct pl_inflater *inflater, struct pl_inflate_point *point)
{
	size_t size = min(inflater->nr_out, PL_INFLATE_WINDOW);

	point->in_bits = position_in_bits(inflater);
	point->out_offset = unpacked_size(inflater);
	point->block = inflater->block;
	memcpy(point->window, inflater->out + inflater->nr_out - size, size);
}

static bool resume(struct pl_inflater *inflater, const struct pl_inflate_point *point)
{
	inflater->nr_out = min(point->out_offset, PL_INFLATE_WINDOW);
	inflater->out_offset = point->out_offset - inflater->nr_out;
	inflater->block = point->block;
	memcpy(inflater->out, point->window, inflater->nr_out);
	return read_input(inflater, point->in_bits) &&
	       (point->block.kind != PL_BLOCK_CODED || build_tables(inflater));
}

/* A stream begins with two bytes that name the method. Any other stream fails its checksum. */
static bool begin(struct pl_inflater *inflater)
{
	inflater->is_checked = true;
	inflater->checksum = 1;
	return read_input(inflater, 16);
}

struct pl_inflater *pl_inflater_new(const struct pl_file *file, const struct pl_stored *stored,
				    const struct pl_inflate_point *point)
{
	struct pl_inflater *inflater = malloc(sizeof(*inflater));

	if (!inflater)
		return NULL;
	memset(inflater, 0, offsetof(struct pl_inflater, tables));
	inflater->file = file;
	inflater->stored = stored;
	/* A stream that cannot be read looks as if it ended here. */
	if (!(point ? resume(inflater, point) : begin(inflater)))
		inflater->block = (struct pl_inflate_block){ .is_last = true };
	return inflater;
}

void pl_inflater_free(struct pl_inflater *inflater)
{
	free(inflater);
}
