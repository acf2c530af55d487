// SPDX-License-Identifier: GPL-2.0-only
/* libjitdump must not harm the process that it runs in. Each test is a process of its own. */
#include <kselftest_harness.h>
#include <sys/resource.h>

#include "tests/lib/written-dump.h"

static const struct jitdump_function plain = { .name = "plain", .code = "\xc3", .size = 1 };

FIXTURE(host) {
	struct scratch scratch;
	struct jitdump *dump;
};

FIXTURE_SETUP(host)
{
	ASSERT_TRUE(make_scratch(&self->scratch));
}

FIXTURE_TEARDOWN(host)
{
	jitdump_close(self->dump);
	remove_scratch(&self->scratch);
}

#define OPEN(dump, flags)	jitdump_open(dump, self->scratch.folder, flags)
#define KINDS()			read_dump(&self->scratch, getpid())

/* Returns the limit that held before. */
static rlim_t limit_file_size(rlim_t size)
{
	struct rlimit limit;
	rlim_t before;

	getrlimit(RLIMIT_FSIZE, &limit);
	before = limit.rlim_cur;
	limit.rlim_cur = size;
	setrlimit(RLIMIT_FSIZE, &limit);
	return before;
}

static int lowest_free_descriptor(void)
{
	int fd = open("/dev/null", O_RDONLY);

	close(fd);
	return fd;
}

TEST_F(host, every_call_survives_the_size_limit)
{
	int opened, loaded, moved, closed;
	struct jitdump_loaded function;
	struct jitdump *dump;
	sigset_t blocked;
	rlim_t before;

	before = limit_file_size(0);
	opened = OPEN(&dump, 0);
	limit_file_size(before);
	ASSERT_EQ(-EFBIG, opened);

	ASSERT_EQ(0, OPEN(&dump, 0) || jitdump_load(dump, &plain, &function));
	limit_file_size(1);
	loaded = jitdump_load(dump, &plain, NULL);
	moved = jitdump_move(dump, &function, 0x1000);
	closed = jitdump_close(dump);
	limit_file_size(before);
	EXPECT_EQ(-EFBIG, loaded);
	EXPECT_EQ(-EFBIG, moved);
	EXPECT_EQ(-EFBIG, closed);
	EXPECT_STREQ("L", KINDS());
	sigprocmask(SIG_BLOCK, NULL, &blocked);
	EXPECT_FALSE(sigismember(&blocked, SIGXFSZ));
}

TEST_F(host, only_its_own_signal_stays_pending)
{
	sigset_t size_signal, without, with;
	rlim_t before;

	sigemptyset(&size_signal);
	sigaddset(&size_signal, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &size_signal, NULL);
	ASSERT_EQ(0, OPEN(&self->dump, 0));

	before = limit_file_size(1);
	jitdump_load(self->dump, &plain, NULL);
	sigpending(&without);
	raise(SIGXFSZ);
	jitdump_load(self->dump, &plain, NULL);
	sigpending(&with);
	limit_file_size(before);
	EXPECT_FALSE(sigismember(&without, SIGXFSZ));
	EXPECT_TRUE(sigismember(&with, SIGXFSZ));
}

TEST_F(host, may_reuse_the_descriptor_for_a_pipe)
{
	struct jitdump *dump;
	int ends[2], fd;

	ASSERT_EQ(0, pipe(ends));
	close(ends[0]);
	fd = lowest_free_descriptor();
	ASSERT_EQ(0, OPEN(&dump, 0));
	ASSERT_EQ(fd, dup2(ends[1], fd));
	EXPECT_EQ(-ESPIPE, jitdump_load(dump, &plain, NULL));
	EXPECT_EQ(-EBADF, jitdump_close(dump));
	EXPECT_EQ(0, close(fd));
}

TEST_F(host, keeps_its_standard_descriptors)
{
	close(STDIN_FILENO);
	ASSERT_EQ(0, OPEN(&self->dump, 0));
	EXPECT_EQ(STDIN_FILENO, lowest_free_descriptor());
}

TEST_F(host, may_pass_on_the_null_of_a_failed_call)
{
	const struct jitdump_batch_unwind unwind = {};
	struct jitdump_batch *batch;
	char buffer[256];

	EXPECT_EQ(-EINVAL, OPEN(NULL, 0));
	EXPECT_EQ(-EINVAL, jitdump_load_many(NULL, &plain, 1));
	EXPECT_EQ(-EINVAL, jitdump_batch_new(NULL));
	EXPECT_EQ(-EINVAL, jitdump_batch_add(NULL, &plain));
	EXPECT_EQ(-EINVAL, jitdump_batch_set_unwind(NULL, &unwind));
	EXPECT_EQ(0, jitdump_batch_size(NULL));
	EXPECT_EQ(-EINVAL, jitdump_batch_serialize(NULL, buffer, sizeof(buffer)));
	EXPECT_EQ(-EINVAL, jitdump_batch_deserialize(NULL, buffer, sizeof(buffer)));
	EXPECT_EQ(-EBADMSG, jitdump_batch_deserialize(&batch, NULL, 8));
}

TEST_F(host, a_visitor_leaves_no_mapping)
{
	struct jitdump *dump;

	ASSERT_EQ(0, OPEN(&dump, JITDUMP_UNMAP_ON_CLOSE));
	ASSERT_EQ(0, jitdump_load(dump, &plain, NULL) || jitdump_close(dump));
	EXPECT_STREQ("LC", KINDS());
	/* With a mapping, this handle would go on with the first one's dump. */
	ASSERT_EQ(0, OPEN(&self->dump, 0));
	EXPECT_STREQ("", KINDS());
}

TEST_HARNESS_MAIN
