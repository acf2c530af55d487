/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Unpacks a zlib stream (RFC 1950 and 1951) piece by piece, and can resume from a saved point.
 *
 * libdeflate needs room for a whole stream, and zlib is less than half as fast. This serves the
 * few sections that are too large to hold; unpack.h has the plain way for all others.
 */
#ifndef PL_SYMBOL_INFLATE_H
#define PL_SYMBOL_INFLATE_H

#include "util/symbol/unpack.h"

/* A stream can refer this far back. */
#define PL_INFLATE_WINDOW	32768
#define PL_INFLATE_MAX_CODES	(288 + 32)

/* The block of the stream that is being read. */
struct pl_inflate_block {
	enum { PL_BLOCK_NONE, PL_BLOCK_STORED, PL_BLOCK_CODED } kind;
	bool is_last;
	u16 nr_stored;		/* the bytes that are left */
	u16 nr_literals, nr_distances;
	u8 lengths[PL_INFLATE_MAX_CODES];	/* of their codes */
};

struct pl_inflate_point {
	u64 in_bits, out_offset;
	struct pl_inflate_block block;
	u8 window[PL_INFLATE_WINDOW];
};

struct pl_inflater;

/*
 * Starts at @point, or at the beginning if that is NULL. @file and @stored must outlive it.
 * Returns NULL without memory.
 */
struct pl_inflater *pl_inflater_new(const struct pl_file *file, const struct pl_stored *stored,
				    const struct pl_inflate_point *point);
void pl_inflater_free(struct pl_inflater *inflater);

/*
 * Copies the unpacked bytes from @start up to @end to @to. @start may lie anywhere ahead, or up to
 * half a window before the furthest @end so far. Returns false if the stream is damaged.
 */
bool pl_inflate(struct pl_inflater *inflater, u64 start, u64 end, u8 *to);
/* An inflater that starts at @point accepts the same ranges as @inflater does now. */
void pl_inflater_save(const struct pl_inflater *inflater, struct pl_inflate_point *point);
/* For one that started at the beginning: whether the stream has its stated size and checksum. */
bool pl_inflate_finish(struct pl_inflater *inflater);

#endif
