// SPDX-License-Identifier: GPL-2.0-only
#include <kselftest_harness.h>

#include "tests/lib/random.h"
#include "util/machine/layer.h"

#define SPACE	300
#define TIMES	60

/* By definition: the latest region over the address, and of equals the last painted. */
static const void *plain_find(const struct pl_region *regions, size_t nr, u64 addr,
			      struct pl_moment moment)
{
	const struct pl_region *best = NULL;

	for (const struct pl_region *region = regions; region < regions + nr; region++) {
		if (region->start <= addr && addr < region->end &&
		    !pl_moment_after(region->moment, moment) &&
		    (!best || !pl_moment_after(best->moment, region->moment)))
			best = region;
	}
	return best ? best->value : NULL;
}

static struct pl_moment random_moment(u64 *seed)
{
	u64 time = random_below(seed, TIMES);

	return (struct pl_moment){ time, random_below(seed, 3) };
}

TEST(answers_and_their_spans_match_the_definition)
{
	struct pl_region regions[200];
	u64 seed = 3;

	for (int round = 0; round < 200; round++) {
		size_t nr = random_below(&seed, ARRAY_SIZE(regions));
		struct pl_layer layer = {};

		for (struct pl_region *new = regions; new < regions + nr; new++) {
			new->start = random_below(&seed, SPACE);
			new->end = new->start + random_below(&seed, 2 + round / 2);
			new->moment = random_moment(&seed);
			new->value = new;
			ASSERT_EQ(0,
				  pl_layer_add(&layer, new->start, new->end, new->moment, new));
		}
		ASSERT_EQ(0, pl_layer_seal(&layer));
		for (int question = 0; question < 200; question++) {
			struct pl_moment moment = random_moment(&seed);
			u64 addr = random_below(&seed, SPACE + 100);
			struct pl_span span = PL_WHOLE_SPAN;
			const struct pl_region *found = pl_layer_find(&layer, addr, moment, &span);
			const void *value = found ? found->value : NULL;

			ASSERT_EQ(plain_find(regions, nr, addr, moment), value);
			ASSERT_TRUE(span.start <= addr && addr < span.end);
			if (span.from >= span.until)
				continue;
			ASSERT_EQ(value, plain_find(regions, nr, span.start,
						    (struct pl_moment){ span.from, 0 }));
			ASSERT_EQ(value, plain_find(regions, nr, span.end - 1,
						    (struct pl_moment){ span.until - 1, 9 }));
		}
		pl_layer_free(&layer);
	}
}

TEST(many_cells_and_the_top_of_the_address_space)
{
	struct pl_span span = PL_WHOLE_SPAN;
	struct pl_layer layer = {};
	const u64 nr = 300000;

	for (u64 i = 0; i < nr; i++)
		ASSERT_EQ(0, pl_layer_add(&layer, 4 * (nr - i), 4 * (nr - i) + 2,
					    (struct pl_moment){ i }, NULL));
	ASSERT_EQ(0, pl_layer_add(&layer, 5, UINT64_MAX, (struct pl_moment){ nr }, &layer));
	ASSERT_EQ(0, pl_layer_seal(&layer));
	EXPECT_EQ(400, pl_layer_find(&layer, 401, (struct pl_moment){ nr - 1 }, &span)->start);
	EXPECT_EQ(NULL, pl_layer_find(&layer, 402, (struct pl_moment){ nr - 1 }, &span));
	EXPECT_EQ(&layer, pl_layer_find(&layer, UINT64_MAX - 1, PL_END_OF_TIME, &span)->value);
	EXPECT_EQ(400, pl_layer_first(&layer, 401, &span)->start);
	pl_layer_free(&layer);
}

TEST_HARNESS_MAIN
