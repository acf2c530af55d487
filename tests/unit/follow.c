// SPDX-License-Identifier: GPL-2.0-only
/* A dump that is followed as it grows must give what a fresh reading gives, wherever it is cut. */
#include <sys/mman.h>

#include <kselftest_harness.h>

#include "tests/lib/random.h"
#include "util/base/text.h"
#include "util/jitdump/follow.h"

#define NR_FUNCTIONS	12
#define CODE_SIZE	64
#define NR_ROWS		4
#define FILE_NAME	"/a/folder/with/main.js"

static struct jitdump_wire_prefix prefix(const struct pl_buffer *dump, u32 id, size_t size)
{
	u64 time = dump->size;

	return (struct jitdump_wire_prefix){ .id = id, .total_size = size, .timestamp = time };
}

/* Half its rows are of function @owner. It claims @error bytes more than it has. */
static void put_table(struct pl_buffer *dump, u64 addr, u32 own, u32 owner, size_t error)
{
	struct jitdump_wire_debug_info table = { .code_addr = addr, .nr_entry = NR_ROWS };
	size_t row_size = sizeof(struct jitdump_wire_line) + sizeof(FILE_NAME);

	table.prefix = prefix(dump, JITDUMP_DEBUG_INFO, sizeof(table) + NR_ROWS * row_size + error);
	pl_put_bytes(dump, &table, sizeof(table));
	for (u32 i = 0; i < NR_ROWS; i++) {
		struct jitdump_wire_line row = {
			.addr = addr + 8 * i,
			.line = 10 * (i < 2 ? own : owner) + i + 1,
			.discrim = 3,
		};

		pl_put_bytes(dump, &row, sizeof(row));
		pl_put_string(dump, FILE_NAME);
	}
}

static void put_load(struct pl_buffer *dump, u64 addr, u64 index, u32 own, char tier)
{
	struct jitdump_wire_load load = {
		.pid = 1,
		.code_addr = addr,
		.code_size = CODE_SIZE,
		.code_index = index,
	};
	char name[64];

	snprintf(name, sizeof(name), "JS:%cf%u %s:%u:1", tier, own, FILE_NAME, 10 * own + 1);
	load.prefix = prefix(dump, JITDUMP_LOAD, sizeof(load) + strlen(name) + 1 + CODE_SIZE);
	pl_put_bytes(dump, &load, sizeof(load));
	pl_put_string(dump, name);
	pl_put_fill(dump, 0x90, CODE_SIZE);
}

/* It has inlined functions, tables of the wrong size, repeated indexes and moves. */
static void make_dump(struct pl_buffer *dump)
{
	struct jitdump_wire_header header = {
		.magic = JITDUMP_MAGIC,
		.version = JITDUMP_VERSION,
		.total_size = sizeof(header),
		.pid = 1,
	};

	pl_put_bytes(dump, &header, sizeof(header));
	for (u32 i = 0; i < NR_FUNCTIONS; i++) {
		u64 addr = 0x10000 + i * 0x1000;
		struct jitdump_wire_move move = {
			.pid = 1,
			.old_code_addr = addr,
			.new_code_addr = addr + 0x100,
			.code_size = CODE_SIZE,
			.code_index = i % 7,
		};
		bool is_optimised = i % 3 == 2;
		u32 own = i - (i % 6 == 2);

		put_table(dump, addr, own, is_optimised ? (i + 1) % NR_FUNCTIONS : own,
			  i % 4 == 1 ? 9 : 0);
		put_load(dump, addr, i % 7, own, is_optimised ? '*' : '^');
		move.prefix = prefix(dump, JITDUMP_MOVE, sizeof(move));
		if (i % 5 == 4)
			pl_put_bytes(dump, &move, sizeof(move));
	}
}

static void describe(struct pl_buffer *text, const struct pl_jit_source *source)
{
	PL_SCOPED_JIT_READER(reader);
	struct pl_diag diag = {};

	pl_vec_for_each(function, &source->functions) {
		int err = pl_jit_reader_read(&reader, function, PL_JIT_LINES, &diag);

		pl_printf(text, "%d %s %" PRIx64 " %u:", err, reader.name, function->addr,
			  function->debug_info);
		pl_vec_for_each(row, &reader.lines.rows)
			pl_printf(text, " %u in %s", row->line, row->inlined ?: "itself");
		pl_putc(text, '\n');
	}
	for (int kind = 0; kind < PL_NR_FINDING_KINDS; kind++)
		pl_printf(text, "%" PRIu64 " ", source->findings.of[kind].count);
}

TEST(a_followed_dump_equals_a_fresh_one)
{
	PL_SCOPED_BUFFER(dump);
	struct pl_diag diag = {};
	u64 seed = 1;

	make_dump(&dump);
	for (size_t longest = 1; longest < 1000; longest *= 3) {
		size_t size = sizeof(struct jitdump_wire_header);
		struct pl_jit_source *followed, *fresh;
		int fd = memfd_create("dump", 0);
		bool has_inlined = false;
		char path[32];

		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
		ASSERT_EQ(size, write(fd, dump.data, size));
		ASSERT_EQ(0, pl_jit_source_follow(&followed, path, &diag));
		while (size < dump.size) {
			size_t step = 1 + random_below(&seed, min(longest, dump.size - size));
			PL_SCOPED_BUFFER(expected);
			PL_SCOPED_BUFFER(found);

			ASSERT_EQ(step, write(fd, dump.data + size, step));
			size += step;
			ASSERT_EQ(1, pl_jit_source_index_more(followed, followed->path));
			ASSERT_EQ(0, pl_jit_source_open(&fresh, path, &diag));
			describe(&expected, fresh);
			describe(&found, followed);
			ASSERT_STREQ(pl_buffer_string(&expected), pl_buffer_string(&found));
			has_inlined |= !!strstr(pl_buffer_string(&found), " in JS:");
			pl_jit_source_free(fresh);
		}
		EXPECT_TRUE(has_inlined);
		EXPECT_EQ(NR_FUNCTIONS + 2, followed->functions.nr);

		/* Another run has written its own header. */
		ASSERT_EQ(1, pwrite(fd, "x", 1, offsetof(struct jitdump_wire_header, timestamp)));
		EXPECT_EQ(0, pl_jit_source_index_more(followed, followed->path));
		pl_jit_source_free(followed);
		close(fd);
	}
}

TEST_HARNESS_MAIN
