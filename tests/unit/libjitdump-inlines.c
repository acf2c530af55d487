// SPDX-License-Identifier: GPL-2.0-only
/* The calls of libjitdump 1.1. */
#include <kselftest_harness.h>

#include "tests/lib/written-dump.h"

static const char code[64], file[] = "a.js";
static const struct jitdump_function outer = { .name = "outer", .code = code, .size = 64 };

FIXTURE(inlined) {
	struct scratch scratch;
	struct jitdump *dump;
	struct jitdump_position positions[3];
	struct jitdump_range ranges[2];
	struct jitdump_inlines inlines;
};

FIXTURE_SETUP(inlined)
{
	const struct jitdump_position positions[] = {
		{ .function = "outer", .file = file, .caller = -1, .line = 10, .column = 2 },
		{ .function = "middle", .caller = 0, .function_line = 5, .function_column = 6 },
		{ .function = "inner", .file = file, .caller = 1, .line = 3 },
	};

	memcpy(self->positions, positions, sizeof(positions));
	self->ranges[0] = (struct jitdump_range){ .offset = 0, .position = 0 };
	self->ranges[1] = (struct jitdump_range){ .offset = 16, .position = 2 };
	self->inlines = (struct jitdump_inlines){
		JITDUMP_INLINES_SIZES,
		.positions = self->positions,
		.nr_positions = 3,
		.ranges = self->ranges,
		.nr_ranges = 2,
	};
	ASSERT_TRUE(make_scratch(&self->scratch));
	ASSERT_EQ(0, jitdump_open(&self->dump, self->scratch.folder, 0));
}

FIXTURE_TEARDOWN(inlined)
{
	jitdump_close(self->dump);
	remove_scratch(&self->scratch);
}

#define LOAD()	jitdump_load_inlined(self->dump, &outer, &self->inlines, NULL)
#define KINDS()	read_dump(&self->scratch, getpid())

TEST_F(inlined, the_record_is_the_one_that_samply_reads)
{
	static const char strings[] = "outer\0a.js\0middle\0inner";
	static const s32 tables[] = {
		0, 0, 16, 2,
		-1, 0, 1, 0, 0, 10, 2,
		0, 2, -1, 5, 6, 0, 0,
		1, 3, 1, 0, 0, 3, 0,
	};
	const u64 counts[] = { (uintptr_t)code, 2, 3, 4 };
	const char *body;

	ASSERT_EQ(0, LOAD());
	ASSERT_STREQ("IL", KINDS());
	EXPECT_EQ(827346260, RECORD(&self->scratch, prefix, 0).id);
	ASSERT_EQ(16 + sizeof(counts) + sizeof(tables) + sizeof(strings),
		  RECORD(&self->scratch, prefix, 0).total_size);
	body = PAYLOAD(&self->scratch, prefix, 0);
	EXPECT_EQ(0, memcmp(body, counts, sizeof(counts)));
	EXPECT_EQ(0, memcmp(body + sizeof(counts), tables, sizeof(tables)));
	EXPECT_EQ(0, memcmp(body + sizeof(counts) + sizeof(tables), strings, sizeof(strings)));
}

#define EXPECT_REFUSED(field, value) do {	\
	typeof(field) sound = (field);		\
						\
	(field) = (value);			\
	EXPECT_EQ(-EINVAL, LOAD());		\
	(field) = sound;			\
} while (0)

TEST_F(inlined, bad_tables_are_refused)
{
	EXPECT_REFUSED(self->inlines.size, 0);
	EXPECT_REFUSED(self->inlines.position_size, 8);
	EXPECT_REFUSED(self->inlines.range_size, 0);
	EXPECT_REFUSED(self->inlines.positions, NULL);
	EXPECT_REFUSED(self->positions[1].caller, 1);
	EXPECT_REFUSED(self->positions[1].caller, -2);
	EXPECT_REFUSED(self->positions[1].function, NULL);
	EXPECT_REFUSED(self->ranges[0].offset, 17);
	EXPECT_REFUSED(self->ranges[1].offset, 64);
	EXPECT_REFUSED(self->ranges[1].position, 3);
	EXPECT_STREQ("", KINDS());
}

TEST_F(inlined, larger_structs_pass_unless_their_new_fields_are_used)
{
	struct {
		struct jitdump_range known;
		u32 added;
	} later[] = { { .known.position = 1 }, { .known.offset = 8 } };

	self->inlines.ranges = &later[0].known;
	self->inlines.range_size = sizeof(later[0]);
	EXPECT_REFUSED(later[1].added, 1);
	ASSERT_EQ(0, LOAD());
	ASSERT_STREQ("IL", KINDS());
	EXPECT_EQ(0, memcmp(PAYLOAD(&self->scratch, inlines, 0), (u32 []){ 0, 1, 8, 0 }, 16));
}

TEST_F(inlined, many_loads_land_together_or_not_at_all)
{
	const struct jitdump_function functions[] = { outer, outer, { .name = "empty" } };

	EXPECT_EQ(-EINVAL, jitdump_load_many(self->dump, functions, 3));
	EXPECT_EQ(0, jitdump_load_many(self->dump, functions, 2));
	ASSERT_STREQ("LL", KINDS());
	EXPECT_NE(RECORD(&self->scratch, load, 0).code_index,
		  RECORD(&self->scratch, load, 1).code_index);
}

TEST_HARNESS_MAIN
