// SPDX-License-Identifier: GPL-2.0-only
#include <kselftest_harness.h>
#include <zlib.h>

#include "tests/lib/random.h"
#include "util/symbol/inflate.h"

#define SIZE	(700 << 10)
#define PIECE	5000

/* The harness defines a fixture's functions without prototypes. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wmissing-declarations"

FIXTURE(stream)
{
	u8 *plain, *packed, *unpacked;
	struct pl_file file;
	struct pl_stored stored;
};

FIXTURE_VARIANT(stream)
{
	int level, strategy;
};

FIXTURE_VARIANT_ADD(stream, stored) { .level = 0 };
FIXTURE_VARIANT_ADD(stream, usual) { .level = 6 };
FIXTURE_VARIANT_ADD(stream, fixed_codes) { .level = 1, .strategy = Z_FIXED };
FIXTURE_VARIANT_ADD(stream, no_matches) { .level = 1, .strategy = Z_HUFFMAN_ONLY };

/* Matches of every length and distance, between bytes of which the rare ones get long codes. */
static void make_up(u8 *bytes)
{
	u64 state = 0;

	for (size_t at = 0; at < SIZE;) {
		size_t distance = 1 + random_below(&state, 1 << random_below(&state, 16));
		size_t length = random_below(&state, 1 << random_below(&state, 10));

		for (; distance <= at && length && at < SIZE; length--, at++)
			bytes[at] = bytes[at - distance];
		for (int i = 0; i < 40 && at < SIZE; i++)
			bytes[at++] = 8 * __builtin_ctz(random_next(&state) | 1 << 20) + i % 8;
	}
}

static bool write_file(struct pl_file *file, const u8 *bytes, size_t size)
{
	struct pl_diag diag = {};

	pl_file_close(file);
	return !pl_file_open_temporary(file, "stream", &diag) &&
	       !pl_file_append(file, bytes, size, &diag);
}

FIXTURE_SETUP(stream)
{
	z_stream z = { .avail_in = SIZE, .avail_out = 2 * SIZE };

	self->plain = malloc(SIZE);
	self->packed = malloc(2 * SIZE);
	self->unpacked = malloc(SIZE);
	make_up(self->plain);
	z.next_in = self->plain;
	z.next_out = self->packed;
	ASSERT_EQ(Z_OK, deflateInit2(&z, variant->level, Z_DEFLATED, 15, 8, variant->strategy));
	ASSERT_EQ(Z_STREAM_END, deflate(&z, Z_FINISH));
	self->stored = (struct pl_stored){ .stored_size = z.total_out, .size = SIZE };
	deflateEnd(&z);
	ASSERT_TRUE(write_file(&self->file, self->packed, self->stored.stored_size));
}

FIXTURE_TEARDOWN(stream)
{
	pl_file_close(&self->file);
	free(self->plain);
	free(self->packed);
	free(self->unpacked);
}

static bool is_sound(const struct pl_file *file, const struct pl_stored *stored)
{
	struct pl_inflater *inflater = pl_inflater_new(file, stored, NULL);
	bool sound = pl_inflate_finish(inflater);

	pl_inflater_free(inflater);
	return sound;
}

TEST_F(stream, all_at_once)
{
	struct pl_inflater *inflater = pl_inflater_new(&self->file, &self->stored, NULL);

	EXPECT_TRUE(pl_inflate(inflater, 0, SIZE, self->unpacked));
	EXPECT_EQ(0, memcmp(self->plain, self->unpacked, SIZE));
	EXPECT_TRUE(pl_inflate_finish(inflater));
	pl_inflater_free(inflater);
}

TEST_F(stream, resumes_anywhere)
{
	struct pl_inflater *inflater = pl_inflater_new(&self->file, &self->stored, NULL);
	struct pl_inflate_point *point = malloc(sizeof(*point));

	for (size_t at = 0; at + 3 * PIECE < SIZE; at += 2 * PIECE + 1) {
		struct pl_inflater *resumed;

		ASSERT_TRUE(pl_inflate(inflater, at, at + PIECE, self->unpacked));
		pl_inflater_save(inflater, point);
		resumed = pl_inflater_new(&self->file, &self->stored, point);
		EXPECT_TRUE(pl_inflate(resumed, at, at + 3 * PIECE, self->unpacked));
		EXPECT_EQ(0, memcmp(self->plain + at, self->unpacked, 3 * PIECE));
		pl_inflater_free(resumed);
	}
	EXPECT_TRUE(pl_inflate_finish(inflater));
	pl_inflater_free(inflater);
	free(point);
}

TEST_F(stream, damage_is_noticed)
{
	struct pl_stored longer = self->stored, shorter = self->stored, cut = self->stored;

	longer.size++;
	shorter.size--;
	cut.stored_size--;
	EXPECT_FALSE(is_sound(&self->file, &longer));
	EXPECT_FALSE(is_sound(&self->file, &shorter));
	EXPECT_FALSE(is_sound(&self->file, &cut));
	for (size_t at = 3; at < self->stored.stored_size; at *= 3) {
		self->packed[at] ^= 0x10;
		ASSERT_TRUE(write_file(&self->file, self->packed, self->stored.stored_size));
		EXPECT_FALSE(is_sound(&self->file, &self->stored));
		self->packed[at] ^= 0x10;
	}
}

TEST_HARNESS_MAIN
