// SPDX-License-Identifier: GPL-2.0-only
#include <kselftest_harness.h>
#include <elf.h>
#include <sys/uio.h>

#include "tests/lib/random.h"
#include "tests/lib/written-dump.h"

#define CODE_SIZE 0x50

FIXTURE(batch) {
	struct scratch scratch;
	struct jitdump *dump;
	struct jitdump_batch *batch;
	/* The running process's memory: two functions, then the tables of the second. */
	u8 memory[2 * CODE_SIZE + 128];
	size_t tables_size;
	u8 wire[1024];
	size_t wire_size;
};

#define SCRATCH		(&self->scratch)
#define KINDS()		read_dump(SCRATCH, getpid())

FIXTURE_SETUP(batch)
{
	/* Starts where LLVM's biased tables do, and must not be taken for one. */
	const struct jitdump_line lines[] = { { 0x40, 7, "a.c" }, { 0x44, 8, "b.c", 2 } };
	struct jitdump_function first = {
		.name = "first", .code = self->memory, .size = CODE_SIZE,
	};
	struct jitdump_function second = {
		.name = "second", .code = self->memory + CODE_SIZE, .size = CODE_SIZE,
		.lines = lines, .nr_lines = 2,
	};
	struct jitdump_function framed = second;
	u8 *tables = self->memory + 2 * CODE_SIZE;

	memcpy(self->memory + CODE_SIZE, "\x55\x48\x89\xe5", 4);
	ASSERT_LT(0, jitdump_frame_pointer_unwind(&framed, EM_X86_64, tables, 128));
	self->tables_size = framed.unwind_size;

	if (process_vm_readv(getpid(), NULL, 0, NULL, 0, 0))
		SKIP(return, "process_vm_readv() is missing, as under qemu-user");
	ASSERT_TRUE(make_scratch(SCRATCH));
	ASSERT_EQ(0, jitdump_open(&self->dump, self->scratch.folder, 0));
	ASSERT_EQ(0, jitdump_batch_new(&self->batch));
	ASSERT_EQ(0, jitdump_batch_add(self->batch, &first));
	ASSERT_EQ(-EINVAL, jitdump_batch_add(self->batch, &framed));
	ASSERT_EQ(0, jitdump_batch_add(self->batch, &second));
	ASSERT_EQ(0, jitdump_batch_set_unwind(self->batch, &(struct jitdump_batch_unwind){
		.eh_frame_address = (uintptr_t)tables,
		.eh_frame_size = self->tables_size - 20,
		.header_address = (uintptr_t)tables + self->tables_size - 20,
		.header_size = 20 }));
	self->wire_size = jitdump_batch_size(self->batch);
	ASSERT_EQ(-ERANGE, jitdump_batch_serialize(self->batch, self->wire, self->wire_size - 1));
	ASSERT_EQ(0, jitdump_batch_serialize(self->batch, self->wire, self->wire_size));
}

FIXTURE_TEARDOWN(batch)
{
	jitdump_batch_free(self->batch);
	jitdump_close(self->dump);
	remove_scratch(SCRATCH);
}

/* From a copy of the exact size, so that the sanitizer sees any overrun. */
static int load_wire(struct jitdump *dump, const u8 *wire, size_t size)
{
	u8 *copy __autofree = memcpy(malloc(size), wire, size);
	struct jitdump_batch *batch;
	int err = jitdump_batch_deserialize(&batch, copy, size) ?: jitdump_load_batch(dump, batch);

	jitdump_batch_free(batch);
	return err;
}

TEST_F(batch, lines_and_tables_go_to_their_own_function)
{
	char text[256];

	if (PL_HOST_BIG_ENDIAN)
		SKIP(return, "a batch's unwind tables are read on little-endian machines only");
	ASSERT_EQ(0, load_wire(self->dump, self->wire, self->wire_size));
	ASSERT_STREQ("LDULC", (jitdump_close(self->dump), self->dump = NULL, KINDS()));
	EXPECT_STREQ("first", PAYLOAD(SCRATCH, load, 0));
	EXPECT_STREQ("64=a.c:7.0 68=b.c:8.2 80=b.c:8.2 ", table_text(SCRATCH, 1, text));
	ASSERT_EQ(self->tables_size, RECORD(SCRATCH, unwinding, 2).mapped_size);
	EXPECT_EQ(0, memcmp(self->memory + 2 * CODE_SIZE, PAYLOAD(SCRATCH, unwinding, 2),
			    self->tables_size));
	EXPECT_EQ(0, memcmp("second\0\x55\x48", PAYLOAD(SCRATCH, load, 3), 9));
	EXPECT_EQ(getpid(), RECORD(SCRATCH, load, 3).pid);
	EXPECT_NE(RECORD(SCRATCH, load, 0).code_index, RECORD(SCRATCH, load, 3).code_index);
}

TEST_F(batch, a_cut_or_stretched_one_is_refused)
{
	for (size_t size = 0; size < self->wire_size + 20; size++) {
		if (size != self->wire_size)
			ASSERT_EQ(-EBADMSG, load_wire(self->dump, self->wire, size));
	}
	EXPECT_STREQ("", KINDS());
}

TEST_F(batch, fields_that_disagree_are_refused)
{
	const u8 *name = memmem(self->wire, self->wire_size, "first", 5);
	const u8 *file = memmem(self->wire, self->wire_size, "a.c", 3);
	const size_t flips[] = {
		7,				/* the number of loads */
		8,				/* the first one's id */
		12,				/* its size */
		40,				/* the size of its code */
		name - self->wire - 1,		/* the length of its name */
		file - self->wire - 25,		/* the number of lines */
		file - self->wire - 33,		/* whose they are */
		self->wire_size - 48,		/* the size of the unwind tables */
		self->wire_size - 33,		/* of their header */
	};

	for (size_t i = 0; i < ARRAY_SIZE(flips); i++) {
		self->wire[flips[i]] ^= 0x40;
		EXPECT_EQ(-EBADMSG, load_wire(self->dump, self->wire, self->wire_size));
		self->wire[flips[i]] ^= 0x40;
	}
	self->wire[name - self->wire + 2] = 0;
	EXPECT_EQ(-EBADMSG, load_wire(self->dump, self->wire, self->wire_size));
	EXPECT_STREQ("", KINDS());
}

TEST_F(batch, code_that_is_not_there_writes_nothing)
{
	ASSERT_EQ(0, jitdump_batch_add(self->batch, &(struct jitdump_function){
		.name = "far", .size = 8, .address = 16 }));
	EXPECT_EQ(-EFAULT, jitdump_load_batch(self->dump, self->batch));
	EXPECT_STREQ("", KINDS());
}

TEST_F(batch, random_damage_leaves_a_sound_dump)
{
	size_t nr_taken = 0, nr_loads = 0;
	u64 seed = 1;

	for (int i = 0; i < 5000; i++) {
		u8 *byte = i % 2 ? &self->wire[random_below(&seed, self->wire_size)] :
			   &self->memory[2 * CODE_SIZE + random_below(&seed, self->tables_size)];
		u8 saved = *byte;

		*byte = random_next(&seed);
		nr_taken += !load_wire(self->dump, self->wire, self->wire_size);
		*byte = saved;
	}
	for (const char *kind = KINDS(); *kind; kind++)
		nr_loads += *kind == 'L';
	EXPECT_EQ(2 * nr_taken, nr_loads);
	EXPECT_LT(1000, nr_taken);
	EXPECT_GT(4500, nr_taken);
}

TEST_HARNESS_MAIN
