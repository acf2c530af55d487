// SPDX-License-Identifier: GPL-2.0-only
#include <kselftest_harness.h>

#include "arch/arm64/spe/record.h"
#include "arch/arm64/spe/text.h"
#include "tests/lib/random.h"
#include "util/base/buffer.h"
#include "util/hist/mem-bins.h"

#define NR_RECORDS 300

struct made {
	struct pl_buffer bytes;
	size_t starts[NR_RECORDS], ends[NR_RECORDS];
	u64 pcs[NR_RECORDS];
};

static void put_packet(struct pl_buffer *bytes, u8 header, u64 payload, size_t size)
{
	pl_put8(bytes, header);
	for (size_t i = 0; i < size; i++)
		pl_put8(bytes, payload >> 8 * i);
}

/* Random payloads are full of bytes that look like headers. */
static void make_records(struct made *made, u64 seed)
{
	struct pl_buffer *bytes = &made->bytes;

	for (size_t i = 0; i < NR_RECORDS; i++) {
		made->starts[i] = bytes->size;
		made->pcs[i] = random_below(&seed, BIT_ULL(48));
		put_packet(bytes, 0xb0, BIT_ULL(63) | made->pcs[i], 8);
		put_packet(bytes, 0x49, random_next(&seed), 1);
		put_packet(bytes, 0x62, random_next(&seed), 4);
		put_packet(bytes, 0x98, random_next(&seed), 2);
		if (random_below(&seed, 2))
			put_packet(bytes, 0xb2, random_next(&seed), 8);
		pl_put_fill(bytes, 0, random_below(&seed, 12));
		put_packet(bytes, 0x71, random_below(&seed, BIT_ULL(56)), 8);
		made->ends[i] = bytes->size;
	}
}

TEST(a_cut_at_any_byte_costs_one_record)
{
	struct made made = {};

	make_records(&made, 1);
	for (size_t cut = 0, next = 0; cut < made.starts[NR_RECORDS - 2]; cut++) {
		struct pl_spe_decoder head = pl_spe_decoder_over(made.bytes.data, cut, 0, false);
		struct pl_spe_decoder tail = pl_spe_decoder_over(made.bytes.data + cut,
								 made.bytes.size - cut, cut, false);
		struct pl_spe_record record;
		size_t nr = 0;
		bool is_inside;

		next += cut > made.starts[next];
		is_inside = cut != made.starts[next];
		ASSERT_TRUE(pl_spe_decode(&tail, &record));
		ASSERT_EQ(made.pcs[next], pl_spe_address(&record, PL_SPE_PC));
		if (next > 40)
			continue;
		while (pl_spe_decode(&head, &record))
			ASSERT_EQ(made.pcs[nr++], pl_spe_address(&record, PL_SPE_PC));
		ASSERT_EQ(next - is_inside, nr);
		ASSERT_EQ(is_inside, head.nr_damaged);
	}
	pl_buffer_free(&made.bytes);
}

TEST(a_changed_byte_spares_the_other_records)
{
	struct made made = {};
	u64 seed = 2;

	make_records(&made, 3);
	for (int round = 0; round < 20000; round++) {
		size_t hurt = 1 + random_below(&seed, NR_RECORDS - 4), found = 0;
		size_t at = made.starts[hurt] +
			    random_below(&seed, made.ends[hurt] - made.starts[hurt]);
		size_t start = made.starts[hurt - 1], size = made.ends[hurt + 2] - start;
		struct pl_spe_decoder decoder = pl_spe_decoder_over(made.bytes.data + start,
								    size, 0, false);
		u8 old = made.bytes.data[at];
		struct pl_spe_record record;

		made.bytes.data[at] = random_next(&seed);
		while (pl_spe_decode(&decoder, &record)) {
			for (size_t i = hurt - 1; i <= hurt + 2; i++)
				found += i != hurt &&
					 pl_spe_address(&record, PL_SPE_PC) == made.pcs[i];
		}
		ASSERT_EQ(3, found)
			TH_LOG("byte %zu of %zu became %#x", at - made.starts[hurt],
			       made.ends[hurt] - made.starts[hurt], made.bytes.data[at]);
		made.bytes.data[at] = old;
	}
	pl_buffer_free(&made.bytes);
}

TEST(a_boundary_lies_between_records)
{
	struct made made = {};

	make_records(&made, 4);
	for (size_t from = 0; from < made.starts[NR_RECORDS - 4]; from++) {
		size_t size = min(made.bytes.size - from, PL_SPE_BOUNDARY_WINDOW), i = 0;
		size_t boundary = from + pl_spe_find_boundary(made.bytes.data + from, size, from);

		while (made.ends[i] < boundary)
			i++;
		ASSERT_EQ(made.ends[i], boundary);
	}
	pl_buffer_free(&made.bytes);
}

/* Buffers of the exact size let the sanitizer see any byte too many. */
TEST(every_header_stays_within_its_bytes_and_its_text)
{
	char *text __autofree = malloc(PL_SPE_TEXT_MAX);

	for (size_t left = 1; left <= PL_SPE_PACKET_MAX; left++) {
		u8 *bytes __autofree = malloc(left);

		memset(bytes, 0xff, left);
		for (unsigned int header = 0; header <= UINT16_MAX; header++) {
			struct pl_spe_packet packet;

			bytes[left > 1] = header >> 8;
			bytes[0] = header;
			packet = pl_spe_packet_at(bytes, left, header);
			ASSERT_TRUE(packet.size >= 1 && packet.size <= left);
			ASSERT_LT(text, pl_spe_packet_text(text, &packet));
		}
	}
	ASSERT_LT(pl_spe_events_text(text, UINT64_MAX, true), text + PL_SPE_TEXT_MAX);
}

TEST(histograms_count_and_merge_as_an_array_does)
{
	struct pl_bins halves[2] = {};
	static u64 counts[UINT16_MAX + 1];
	u64 seed = 5;
	u32 nr = 0;

	for (int i = 0; i < 20000; i++) {
		u16 value = random_below(&seed, 1 << random_below(&seed, 17));

		counts[value] += 3;
		ASSERT_EQ(0, pl_bins_add(&halves[i % 2], value, 3));
	}
	ASSERT_EQ(0, pl_bins_merge(&halves[0], &halves[1]));
	pl_bins_sort(&halves[0]);
	for (u32 value = 0; value <= UINT16_MAX; value++) {
		if (!counts[value])
			continue;
		ASSERT_EQ(value, (u32)halves[0].at[nr].value);
		ASSERT_EQ(counts[value], (u64)halves[0].at[nr++].count);
	}
	ASSERT_EQ(nr, halves[0].nr);
	pl_bins_free(&halves[0]);
	pl_bins_free(&halves[1]);
}

TEST_HARNESS_MAIN
