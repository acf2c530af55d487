// SPDX-License-Identifier: GPL-2.0-only
#include <kselftest_harness.h>
#include <elf.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "tests/lib/written-dump.h"
#include "util/base/table.h"

#define CODE "\x55\x48\x89\xe5\x90\x90\x90\x90\x5d\xc3"

static const struct jitdump_line lines[] = { { 0, 7, "a.js" }, { 4, 9, "b.js", 3 } };
static const struct jitdump_function plain = {
	.name = "plain", .code = CODE, .size = sizeof(CODE) - 1,
};
/* One array, or the linker might put the tables after the code, where they count as mapped. */
static const char memory[] = "framesHEAD" CODE;
static const struct jitdump_function full = {
	.name = "full", .code = memory + 10, .size = sizeof(CODE) - 1, .address = 0x1000,
	.lines = lines, .nr_lines = ARRAY_SIZE(lines),
	.unwind = memory, .unwind_size = 10, .unwind_header_size = 4,
};

FIXTURE(writer) {
	struct scratch scratch;
	struct jitdump *dump;
};

FIXTURE_SETUP(writer)
{
	ASSERT_TRUE(make_scratch(&self->scratch));
}

FIXTURE_TEARDOWN(writer)
{
	jitdump_close(self->dump);
	remove_scratch(&self->scratch);
}

#define SCRATCH		(&self->scratch)
#define OPEN(dump)	jitdump_open(dump, self->scratch.folder, 0)
#define KINDS()		read_dump(SCRATCH, getpid())
#define OWN_PATH()	dump_path(SCRATCH, getpid())

static u64 monotonic(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static int count_markers(const char *path)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[1024];
	int nr = 0;

	while (fgets(line, sizeof(line), maps))
		nr += strstr(line, path) && strstr(line, " r-xp ");
	fclose(maps);
	return nr;
}

static bool write_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");

	return file && fputs(text, file) >= 0 && !fclose(file);
}

/* Without the leak check, which cannot run in the child of a threaded process. */
static void leave(bool passed)
{
	syscall(SYS_exit_group, !passed);
}

static int wait_for(pid_t child)
{
	int status = -1;

	waitpid(child, &status, 0);
	return status;
}

TEST_F(writer, records_hold_what_was_given)
{
	struct jitdump_wire_header header;
	struct jitdump_loaded loaded;
	u64 before = monotonic();
	struct jitdump *dump;
	char text[256];

	ASSERT_EQ(0, OPEN(&dump));
	EXPECT_EQ(1, count_markers(OWN_PATH()));
	ASSERT_EQ(0, jitdump_load(dump, &full, &loaded));
	ASSERT_EQ(0, jitdump_move(dump, &loaded, 0x2000));
	ASSERT_EQ(0, jitdump_move(dump, &loaded, 0x3000));
	ASSERT_EQ(0, jitdump_load(dump, &plain, NULL));
	ASSERT_EQ(0, jitdump_close(dump));
	ASSERT_STREQ("DULMMLC", KINDS());

	memcpy(&header, self->scratch.bytes.data, sizeof(header));
	EXPECT_EQ(0x4a695444, header.magic);
	EXPECT_EQ(1, header.version);
	EXPECT_EQ(getpid(), header.pid);
	EXPECT_EQ(0, header.flags);
	EXPECT_STREQ("0=a.js:7.0 4=b.js:9.3 10=b.js:9.3 ", table_text(SCRATCH, 0, text));
	EXPECT_EQ(4, RECORD(SCRATCH, unwinding, 1).eh_frame_hdr_size);
	EXPECT_EQ(0, RECORD(SCRATCH, unwinding, 1).mapped_size);
	EXPECT_EQ(0, memcmp("framesHEAD", PAYLOAD(SCRATCH, unwinding, 1), 10));
	EXPECT_EQ(0x1000, RECORD(SCRATCH, load, 2).code_addr);
	EXPECT_EQ(gettid(), RECORD(SCRATCH, load, 2).tid);
	EXPECT_EQ(0, memcmp("full\0" CODE, PAYLOAD(SCRATCH, load, 2), 15));
	EXPECT_EQ(0x2000, RECORD(SCRATCH, move, 4).old_code_addr);
	EXPECT_EQ(0x3000, RECORD(SCRATCH, move, 4).new_code_addr);
	EXPECT_EQ(RECORD(SCRATCH, load, 2).code_index, RECORD(SCRATCH, move, 4).code_index);
	EXPECT_EQ((uintptr_t)plain.code, RECORD(SCRATCH, load, 5).code_addr);
	EXPECT_LE(before, RECORD(SCRATCH, prefix, 0).timestamp);
	EXPECT_GE(monotonic(), RECORD(SCRATCH, prefix, 6).timestamp);
}

TEST_F(writer, tables_behind_the_code_count_as_mapped)
{
	char memory[256] = CODE;
	struct jitdump_function function = {
		.name = "f", .code = memory, .size = sizeof(CODE) - 1,
	};
	ssize_t size = jitdump_frame_pointer_unwind(&function, EM_X86_64, NULL, 0);

	EXPECT_EQ(-ERANGE,
		  jitdump_frame_pointer_unwind(&function, EM_X86_64, memory + 16, size - 1));
	EXPECT_EQ(-ENOEXEC, jitdump_frame_pointer_unwind(&function, EM_AARCH64, memory + 16, size));
	EXPECT_EQ(-EOPNOTSUPP, jitdump_frame_pointer_unwind(&function, EM_S390, memory + 16, size));
	ASSERT_EQ(size, jitdump_frame_pointer_unwind(&function, EM_X86_64, memory + 16, size));
	ASSERT_EQ(0, OPEN(&self->dump));
	ASSERT_EQ(0, jitdump_load(self->dump, &function, NULL));
	ASSERT_STREQ("UL", KINDS());
	EXPECT_EQ(size, RECORD(SCRATCH, unwinding, 0).mapped_size);
}

TEST_F(writer, the_environment_names_the_folder)
{
	setenv("JITDUMPDIR", self->scratch.folder, 1);
	ASSERT_EQ(0, jitdump_open(&self->dump, NULL, 0));
	EXPECT_STREQ("", KINDS());
}

TEST_F(writer, one_clock_for_all_engines)
{
	int err = jitdump_open(&self->dump, self->scratch.folder, JITDUMP_ARCH_CLOCK);
	struct jitdump_wire_header header;
	struct jitdump *other;

	if (err == -EOPNOTSUPP)
		SKIP(return, "this architecture has no counter");
	ASSERT_EQ(0, jitdump_load(self->dump, &plain, NULL));
	ASSERT_STREQ("L", KINDS());
	memcpy(&header, self->scratch.bytes.data, sizeof(header));
	EXPECT_EQ(1, header.flags);
	EXPECT_LT(header.timestamp, RECORD(SCRATCH, prefix, 0).timestamp);
	EXPECT_EQ(-EINVAL, OPEN(&other));
}

TEST_F(writer, bad_functions_are_refused)
{
	struct jitdump_function bad[] = { full, full, full, full, full, full, full, full, plain };

	bad[0].name = "";
	bad[1].code = NULL;
	bad[2].size = 4;
	bad[3].lines = (struct jitdump_line[]){ lines[1], lines[0] };
	bad[4].lines = (struct jitdump_line[]){ lines[0], { 5, 1, NULL } };
	bad[5].unwind_header_size = 0;
	bad[6].unwind_header_size = 11;
	bad[7].address = -4;
	bad[8].size = 0;
	ASSERT_EQ(0, OPEN(&self->dump));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(-EINVAL, jitdump_load(self->dump, &bad[i], NULL));
	bad[0] = (struct jitdump_function){
		.name = "huge", .code = CODE, .size = INT32_MAX, .address = 0x1000,
	};
	EXPECT_EQ(-E2BIG, jitdump_load(self->dump, &bad[0], NULL));
	EXPECT_STREQ("", KINDS());
}

TEST_F(writer, planted_files_are_left_alone)
{
	char victim[128];
	struct stat after;

	snprintf(victim, sizeof(victim), "%s/victim", self->scratch.folder);
	ASSERT_EQ(0, symlink(victim, OWN_PATH()));
	EXPECT_EQ(-EEXIST, OPEN(&self->dump));
	EXPECT_NE(0, access(victim, F_OK));

	ASSERT_TRUE(write_file(victim, "dear"));
	ASSERT_EQ(0, unlink(OWN_PATH()) || link(victim, OWN_PATH()));
	EXPECT_EQ(-EEXIST, OPEN(&self->dump));
	ASSERT_EQ(0, stat(victim, &after));
	EXPECT_EQ(4, after.st_size);

	ASSERT_EQ(0, unlink(OWN_PATH()) || mkfifo(OWN_PATH(), 0600));
	EXPECT_EQ(-EEXIST, OPEN(&self->dump));
}

TEST_F(writer, a_dead_process_dump_is_replaced_but_not_a_live_one)
{
	void *marker;
	int fd;

	ASSERT_TRUE(write_file(OWN_PATH(),
			       "what some other writer has put here, longer than a header"));
	fd = open(OWN_PATH(), O_RDONLY);
	marker = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	EXPECT_EQ(-EBUSY, OPEN(&self->dump));
	munmap(marker, 1);
	ASSERT_EQ(0, OPEN(&self->dump));
	EXPECT_STREQ("", KINDS());
}

static size_t count_indexes(struct scratch *scratch)
{
	struct pl_table seen __cleanup(pl_table_free) = { .key_size = 8, .entry_size = 8 };

	for (size_t i = 0; i < scratch->nr; i++) {
		if (scratch->kinds[i] == 'L')
			pl_table_add(&seen, &(u64){ RECORD(scratch, load, i).code_index });
	}
	return seen.nr;
}

TEST_F(writer, only_the_last_engine_closes_and_a_later_one_goes_on)
{
	struct jitdump *first, *second;

	for (int round = 0; round < 2; round++) {
		ASSERT_EQ(0, OPEN(&first) || OPEN(&second));
		ASSERT_EQ(0, jitdump_load(first, &plain, NULL) || jitdump_close(first));
		ASSERT_EQ(0, jitdump_load(second, &plain, NULL) || jitdump_close(second));
	}
	EXPECT_STREQ("LLLLC", KINDS());
	EXPECT_EQ(4, count_indexes(SCRATCH));
	EXPECT_EQ(1, count_markers(OWN_PATH()));
}

#define NR_THREADS	8
#define NR_LOADS	500

struct worker {
	pthread_t thread;
	struct jitdump *shared;	/* if NULL, it opens and closes engines of its own */
	const char *folder;
	int err;
};

/* The address tells which thread wrote a record. */
static void *load_many(void *argument)
{
	struct jitdump_function function = full;
	struct worker *worker = argument;
	struct jitdump *own = NULL;

	function.address = gettid();
	for (int i = 0; i < NR_LOADS && !worker->err; i++) {
		if (!worker->shared && i % 50 == 0)
			worker->err = jitdump_close(own) ?: jitdump_open(&own, worker->folder, 0);
		worker->err = worker->err ?: jitdump_load(worker->shared ?: own, &function, NULL);
	}
	worker->err |= jitdump_close(own);
	return NULL;
}

FIXTURE(crowd) {
	struct scratch scratch;
};

FIXTURE_VARIANT(crowd) {
	int nr_sharing;
};

FIXTURE_VARIANT_ADD(crowd, threads) { NR_THREADS };
FIXTURE_VARIANT_ADD(crowd, engines) { 0 };
FIXTURE_VARIANT_ADD(crowd, both) { NR_THREADS / 2 };

FIXTURE_SETUP(crowd)
{
	ASSERT_TRUE(make_scratch(&self->scratch));
}

FIXTURE_TEARDOWN(crowd)
{
	remove_scratch(&self->scratch);
}

TEST_F(crowd, records_land_together)
{
	struct worker workers[NR_THREADS];
	struct jitdump *dump = NULL;

	ASSERT_EQ(0, variant->nr_sharing ? OPEN(&dump) : 0);
	for (int i = 0; i < NR_THREADS; i++) {
		workers[i] = (struct worker){
			.shared = i < variant->nr_sharing ? dump : NULL,
			.folder = self->scratch.folder
		};
		pthread_create(&workers[i].thread, NULL, load_many, &workers[i]);
	}
	for (int i = 0; i < NR_THREADS; i++) {
		pthread_join(workers[i].thread, NULL);
		EXPECT_EQ(0, workers[i].err);
	}
	ASSERT_EQ(0, jitdump_close(dump));
	ASSERT_EQ(3 * NR_THREADS * NR_LOADS + 1, strlen(KINDS()));
	for (size_t i = 0; i + 1 < self->scratch.nr; i += 3) {
		ASSERT_EQ(0, strncmp("DUL", self->scratch.kinds + i, 3));
		ASSERT_EQ(RECORD(SCRATCH, debug_info, i).code_addr,
			  RECORD(SCRATCH, load, i + 2).tid);
	}
	EXPECT_EQ(NR_THREADS * NR_LOADS, count_indexes(SCRATCH));
	EXPECT_EQ(1, count_markers(OWN_PATH()));
}

static void *load_until_cancelled(void *dump)
{
	while (!jitdump_load(dump, &plain, NULL))
		pthread_testcancel();
	return NULL;
}

#define NO_WIPING "MADV_WIPEONFORK does nothing, as under qemu-user"

static bool can_wipe_on_fork(void)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pid_t child;

	*page = 1;
	madvise(page, 1, MADV_WIPEONFORK);
	child = fork();
	if (!child)
		leave(!*page);
	munmap(page, 1);
	return !wait_for(child);
}

TEST_F(writer, forks_and_cancellation_in_the_middle_of_loads)
{
	struct jitdump_loaded inherited;
	pthread_t thread;

	if (!can_wipe_on_fork())
		SKIP(return, NO_WIPING);
	ASSERT_EQ(0, OPEN(&self->dump) || jitdump_load(self->dump, &plain, &inherited));
	pthread_create(&thread, NULL, load_until_cancelled, self->dump);
	for (int i = 0; i < 20; i++) {
		pid_t child = fork();

		if (!child) {
			alarm(20);
			leave(!chdir("/") && !jitdump_load(self->dump, &full, NULL) &&
			      jitdump_move(self->dump, &inherited, 0x2000) == -ENOENT &&
			      !jitdump_close(self->dump));
		}
		ASSERT_EQ(0, wait_for(child));
		ASSERT_STREQ("DULC", read_dump(SCRATCH, child));
		EXPECT_EQ(child, RECORD(SCRATCH, load, 2).pid);
		EXPECT_EQ(child, RECORD(SCRATCH, load, 2).tid);
	}
	pthread_cancel(thread);
	pthread_join(thread, NULL);
	ASSERT_EQ(0, jitdump_move(self->dump, &inherited, 0x2000));
	EXPECT_STREQ("M", KINDS() + strspn(self->scratch.kinds, "L"));
}

TEST_F(writer, a_child_that_only_closes_leaves_no_trace)
{
	pid_t child;

	if (!can_wipe_on_fork())
		SKIP(return, NO_WIPING);
	ASSERT_EQ(0, OPEN(&self->dump));
	child = fork();
	if (!child)
		leave(!jitdump_close(self->dump));
	ASSERT_EQ(0, wait_for(child));
	EXPECT_NE(0, access(dump_path(SCRATCH, child), F_OK));
	EXPECT_STREQ("", KINDS());
}

TEST_F(writer, a_kill_loses_nothing)
{
	pid_t child = fork();

	if (!child) {
		if (!OPEN(&self->dump) && !jitdump_load(self->dump, &full, NULL))
			raise(SIGKILL);
		leave(false);
	}
	ASSERT_EQ(SIGKILL, wait_for(child));
	EXPECT_STREQ("DUL", read_dump(SCRATCH, child));
}

TEST_F(writer, a_write_that_does_not_fit_is_taken_back)
{
	struct rlimit unlimited, limit;
	int err = -1;

	getrlimit(RLIMIT_FSIZE, &unlimited);
	limit = unlimited;
	ASSERT_EQ(0, OPEN(&self->dump) || jitdump_load(self->dump, &plain, NULL));
	for (limit.rlim_cur = 100; err; limit.rlim_cur++) {
		ASSERT_STREQ("L", KINDS());
		setrlimit(RLIMIT_FSIZE, &limit);
		err = jitdump_load(self->dump, &full, NULL);
		setrlimit(RLIMIT_FSIZE, &unlimited);
		ASSERT_TRUE(!err || err == -ENOSPC || err == -EFBIG);
	}
	ASSERT_STREQ("LDUL", KINDS());
	EXPECT_EQ(limit.rlim_cur - 1, self->scratch.bytes.size);
}

TEST_HARNESS_MAIN
