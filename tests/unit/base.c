// SPDX-License-Identifier: GPL-2.0-only
#include <kselftest_harness.h>
#include <sched.h>

#include "tests/lib/random.h"
#include "util/base/codec.h"
#include "util/base/hash.h"
#include "util/base/parallel.h"
#include "util/base/table.h"
#include "util/base/text.h"
#include "util/base/workers.h"

TEST(cursor_failure_is_sticky)
{
	struct pl_cursor cursor = pl_cursor_over("\1\2\3", 3, pl_needs_swap(true));

	EXPECT_EQ(0x102, pl_get16(&cursor));
	EXPECT_EQ(0, pl_get32(&cursor));
	EXPECT_EQ(0, pl_get8(&cursor));
	EXPECT_TRUE(cursor.failed);
	EXPECT_EQ(2, pl_cursor_offset(&cursor));
}

TEST(leb128_matches_the_dwarf_examples)
{
	PL_SCOPED_BUFFER(out);
	struct pl_cursor cursor;

	pl_put_uleb(&out, 12857);
	pl_put_sleb(&out, -129);
	pl_put_sleb(&out, 127);
	ASSERT_EQ(6, out.size);
	EXPECT_EQ(0, memcmp(out.data, "\xb9\x64\xff\x7e\xff\x00", 6));
	cursor = pl_cursor_over(out.data, out.size, false);
	EXPECT_EQ(12857, pl_get_uleb(&cursor));
	EXPECT_EQ(-129, pl_get_sleb(&cursor));
	EXPECT_EQ(127, pl_get_sleb(&cursor));
}

TEST(numbers_print_as_printf_does)
{
	u64 seed = 1;

	for (int i = 0; i < 5000; i++) {
		u64 value = random_next(&seed) >> random_below(&seed, 64);
		s64 other = i % 2 ? (s64)value : -(s64)(value >> 1);
		int width = random_below(&seed, 24);
		PL_SCOPED_BUFFER(out);
		char expected[128];

		pl_put_dec(&out, value, width, ' ');
		pl_put_hex(&out, value, width, '0');
		pl_put_int(&out, other, width - 12);
		snprintf(expected, sizeof(expected), "%*" PRIu64 "%0*" PRIx64 "%*" PRId64, width,
			 value, width, value, width - 12, other);
		ASSERT_STREQ(expected, pl_buffer_string(&out));
	}
}

TEST(control_characters_become_visible)
{
	PL_SCOPED_BUFFER(out);

	pl_puts_safe(&out, "a\033[2J\n\xc2\x9b caf\xc3\xa9 \xff\xe2\x82");
	EXPECT_STREQ("a\\x1b[2J\\x0a\\xc2\\x9b caf\xc3\xa9 \\xff\\xe2\\x82",
		     pl_buffer_string(&out));
}

TEST(sorting_is_stable)
{
	struct pl_keyed items[1000];
	u64 seed = 2;

	for (int round = 0; round < 60; round++) {
		size_t nr = random_below(&seed, ARRAY_SIZE(items));
		u64 mask = random_next(&seed) >> round << round / 2, sum = 0;

		for (size_t i = 0; i < nr; i++)
			items[i] = (struct pl_keyed){ random_next(&seed) & mask, i };
		ASSERT_EQ(0, pl_sort_keyed(items, nr));
		for (size_t i = 0; i < nr; i++) {
			sum += items[i].value - i;
			ASSERT_TRUE(!i || items[i - 1].key < items[i].key ||
				    (items[i - 1].key == items[i].key &&
				     items[i - 1].value < items[i].value));
		}
		ASSERT_EQ(0, sum);
	}
}

TEST(a_few_sorted_runs_are_merged_stably)
{
	struct pl_keyed items[1000];
	u64 seed = 3;

	for (int round = 0; round < 200; round++) {
		u64 key = 0, sum = 0;

		for (size_t i = 0; i < ARRAY_SIZE(items); i++) {
			if (!random_below(&seed, 50 + 5 * round))
				key = random_below(&seed, key + 1);
			key += random_below(&seed, 2);
			items[i] = (struct pl_keyed){ key, i };
		}
		ASSERT_EQ(0, pl_sort_keyed(items, ARRAY_SIZE(items)));
		for (size_t i = 0; i < ARRAY_SIZE(items); i++) {
			sum += items[i].value - i;
			ASSERT_TRUE(!i || items[i - 1].key < items[i].key ||
				    (items[i - 1].key == items[i].key &&
				     items[i - 1].value < items[i].value));
		}
		ASSERT_EQ(0, sum);
	}
}

TEST(tables_number_entries_by_arrival)
{
	struct pl_table table = PL_TABLE(struct pl_keyed, key);
	struct pl_pool pool = {};
	u64 absent = 1;

	for (u64 i = 0; i < 20000; i++) {
		u64 key = i % 5000 * 4096;
		struct pl_keyed *entry = pl_table_add(&table, &key);

		ASSERT_EQ(i / 5000, entry->value++);
		ASSERT_EQ(i % 5000, pl_table_number(&table, entry));
		ASSERT_EQ(i % 5000, pl_pool_add(&pool, &key, sizeof(key)));
	}
	EXPECT_EQ(NULL, pl_table_find(&table, &absent));
	EXPECT_EQ(pl_pool_string(&pool, "name", 4), pl_pool_string(&pool, "name\0junk", 9));
	pl_table_free(&table);
	pl_pool_free(&pool);
}

TEST(keys_that_were_chosen_to_collide_do_not)
{
	struct pl_table table = PL_TABLE(struct pl_keyed, key);
	size_t nr_displaced = 0;

	for (u64 key = 0; table.nr < 500; key++) {
		if (!(pl_hash(&key, sizeof(key), 0) % 2048))
			ASSERT_NE(NULL, pl_table_add(&table, &key));
	}
	for (size_t at = 0; at <= table.index.mask; at++) {
		const struct pl_slot *slot = &table.index.slots[at];

		nr_displaced += slot->number && (slot->hash & table.index.mask) != at;
	}
	EXPECT_GT(300, nr_displaced);
	pl_table_free(&table);
}

#define NR_WORKERS 7

struct counting {
	int next, nr_committed;
	bool in_order;
	int job[NR_WORKERS];
};

static int claim(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct counting *counting = context;

	counting->job[worker] = counting->next++;
	return 1;
}

static int run(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct counting *counting = context;

	return counting->job[worker] >= 500 ? pl_fail_refused(diag, "job %d",
							      counting->job[worker]) : 0;
}

static int commit(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct counting *counting = context;

	counting->in_order &= counting->job[worker] == counting->nr_committed++;
	return 0;
}

TEST(workers_commit_in_order_up_to_the_first_failure)
{
	const struct pl_work work = { .claim = claim, .run = run, .commit = commit };
	struct counting counting = { .in_order = true };
	struct pl_diag diag = {};

	setenv("PERF_LITE_THREADS", "7", 1);
	ASSERT_EQ(NR_WORKERS, pl_nr_workers());
	EXPECT_EQ(-ENODATA, pl_work_run(&work, &counting, &diag));
	EXPECT_STREQ("job 500", diag.error.text);
	EXPECT_EQ(501, counting.nr_committed);
	EXPECT_TRUE(counting.in_order);
}

TEST(workers_do_not_multiply_when_the_cpus_do)
{
	cpu_set_t all, one;

	unsetenv("PERF_LITE_THREADS");
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	ASSERT_EQ(0, sched_getaffinity(0, sizeof(all), &all));
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(one), &one));
	EXPECT_EQ(1, pl_nr_workers());
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(all), &all));
	EXPECT_EQ(1, pl_nr_workers());
}

static int compare_values(u32 left, u32 right, const void *context)
{
	const u32 *values = context;

	return cmp_int(values[left], values[right]) ?: cmp_int(left, right);
}

TEST(numbers_are_sorted_whole_at_any_size)
{
	static const size_t sizes[] = { 0, 1, 5, 4097, 8192, 30001 };
	static u32 values[30001], numbers[ARRAY_SIZE(values)];
	u64 state = 1;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		for (u32 at = 0; at < sizes[i]; at++) {
			values[at] = random_below(&state, 1000);
			numbers[at] = at;
		}
		ASSERT_EQ(0, pl_sort_numbers(numbers, sizes[i], compare_values, values));
		/* A strict order has no number twice, so none is lost either. */
		for (u32 at = 1; at < sizes[i]; at++)
			ASSERT_LT(compare_values(numbers[at - 1], numbers[at], values), 0);
	}
}

TEST_HARNESS_MAIN
