// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "util/libjitdump/file.h"
#include "util/libjitdump/wire.h"

/*
 * Engines agree through locks on bytes of the file. An engine locks the first byte while it opens
 * or closes the dump. For as long as it has the dump open, it also locks one of the bytes that
 * follow, its slot, whose number makes the top bits of its code indexes. Other releases of the
 * library rely on these values.
 */
#define OPENING_BYTE	0
#define FIRST_SLOT_BYTE	1
#define NR_SLOTS	0x8000
#define SLOT_SHIFT	48

/*
 * The marker is the executable mapping of the dump by which perf finds it. Any length will do for
 * perf, and this one tells our marker from those of other writers. Nothing reads the mapping,
 * which would raise SIGBUS beyond the end of the file.
 */
#define MARKER_PAGES	3

#if defined(__x86_64__) || defined(__i386__)
#define HAS_COUNTER true
static uint64_t read_counter(void)
{
	uint32_t low, high;

	asm volatile("rdtsc" : "=a" (low), "=d" (high));
	return (uint64_t)high << 32 | low;
}
#elif defined(__aarch64__)
#define HAS_COUNTER true
static uint64_t read_counter(void)
{
	uint64_t ticks;

	asm volatile("isb; mrs %0, cntvct_el0" : "=r" (ticks));
	return ticks;
}
#else
#define HAS_COUNTER false
#define read_counter() 0
#endif

uint64_t jitdump__file_time(const struct jitdump_file *file)
{
	struct timespec now;

	if (file->arch_clock)
		return read_counter();
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

/*
 * With O_APPEND, pwrite() ignores its offset. Unlike write(), it refuses a pipe or a socket, and so
 * raises no SIGPIPE if the host has closed our descriptor and one of those has taken its number.
 */
static int append_or_take_back(const struct jitdump_file *file, const void *records, size_t size)
{
	ssize_t written = TEMP_FAILURE_RETRY(pwrite(file->fd, records, size, 0));

	if (written < 0)
		return -errno;
	if ((size_t)written == size)
		return 0;
	/* The disk is full, so no other engine has appended since. */
	if (written && ftruncate(file->fd, lseek(file->fd, 0, SEEK_END) - written))
		return -errno;
	return -ENOSPC;
}

/*
 * A write at RLIMIT_FSIZE raises SIGXFSZ, which goes to the calling thread and would end the
 * process. The handler belongs to the host, so we block the signal and discard what we caused.
 */
static int append_under_limit(const struct jitdump_file *file, const void *records, size_t size)
{
	const struct timespec no_wait = {};
	sigset_t fatal, blocked, pending;
	int err;

	sigemptyset(&fatal);
	sigaddset(&fatal, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &fatal, &blocked);

	/* A signal that is pending already is the host's own, and ours will merge with it. */
	sigemptyset(&pending);
	if (sigismember(&blocked, SIGXFSZ))
		sigpending(&pending);

	err = append_or_take_back(file, records, size);
	if (err && !sigismember(&pending, SIGXFSZ))
		TEMP_FAILURE_RETRY(sigtimedwait(&fatal, NULL, &no_wait));
	pthread_sigmask(SIG_SETMASK, &blocked, NULL);
	return err;
}

/* The host may set a limit at any time. Asking takes one system call, and blocking takes two. */
int jitdump__file_append(const struct jitdump_file *file, const void *records, size_t size)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur == RLIM_INFINITY)
		return append_or_take_back(file, records, size);
	return append_under_limit(file, records, size);
}

static int lock_bytes(int fd, int command, short type, off_t start, off_t length)
{
	struct flock lock = { .l_type = type, .l_start = start, .l_len = length };

	return TEMP_FAILURE_RETRY(fcntl(fd, command, &lock)) ? -errno : 0;
}

static bool is_alone(int fd)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = FIRST_SLOT_BYTE, .l_len = NR_SLOTS };

	return !fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type == F_UNLCK;
}

/* Closing is not enough to unlock: the marker and forked children keep the file open. */
static void release(struct jitdump_file *file)
{
	lock_bytes(file->fd, F_OFD_SETLK, F_UNLCK, 0, 0);
	close(file->fd);
	file->fd = -1;
}

static size_t marker_size(void)
{
	return MARKER_PAGES * sysconf(_SC_PAGESIZE);
}

/* Returns 1 if this process has our marker on the file, 0 for none and -EBUSY for another's. */
static int find_marker(const struct jitdump_file *file, const char *name)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char *line = NULL;
	size_t capacity = 0;
	int found = 0;

	if (!maps)
		return -errno;
	while (found != 1 && getline(&line, &capacity, maps) > 0) {
		uint64_t start, end, inode;

		if (strstr(line, name) &&
		    sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %*s %*s %" SCNu64, &start, &end,
			   &inode) == 3 && inode == file->stat.st_ino)
			found = end - start == marker_size() ? 1 : -EBUSY;
	}
	if (found != 1 && !feof(maps))
		found = -EIO;
	free(line);
	fclose(maps);
	return found;
}

static int start_dump(struct jitdump_file *file)
{
	const struct jitdump_wire_header header = {
		.magic = JITDUMP_MAGIC,
		.version = JITDUMP_VERSION,
		.total_size = sizeof(header),
		.elf_mach = JITDUMP_HOST_MACHINE,
		.pid = file->pid,
		.timestamp = jitdump__file_time(file),
		.flags = file->arch_clock ? JITDUMP_FLAG_ARCH_TIMESTAMP : 0,
	};
	void *marker;
	int err;

	/* A process with the same number, in another PID namespace, is writing this file. */
	if (!is_alone(file->fd))
		return -EBUSY;
	if (ftruncate(file->fd, 0))
		return -errno;
	err = jitdump__file_append(file, &header, sizeof(header));
	if (err)
		return err;
	/* Later engines share it, since perf would inject the dump again for a second marker. */
	marker = mmap(NULL, marker_size(), PROT_READ | PROT_EXEC, MAP_PRIVATE, file->fd, 0);
	if (marker == MAP_FAILED)
		return -errno;
	file->marker = marker;
	return 0;
}

static int join_dump(const struct jitdump_file *file)
{
	struct jitdump_wire_header header;
	struct jitdump_wire_prefix last;
	off_t last_at = file->stat.st_size - (off_t)sizeof(last);

	if (pread(file->fd, &header, sizeof(header), 0) != sizeof(header) ||
	    pread(file->fd, &last, sizeof(last), last_at) != sizeof(last))
		return -EIO;
	if (!(header.flags & JITDUMP_FLAG_ARCH_TIMESTAMP) == file->arch_clock)
		return -EINVAL;
	/* perf reads no further than a close record. */
	if (is_alone(file->fd) && last.id == JITDUMP_CLOSE && last.total_size == sizeof(last) &&
	    ftruncate(file->fd, last_at))
		return -errno;
	return 0;
}

static int take_slot(struct jitdump_file *file)
{
	/* No earlier holder of a slot can have counted past the loads that fit in the file. */
	off_t size = lseek(file->fd, 0, SEEK_END);

	if (size < 0)
		return -errno;
	for (uint64_t slot = 0; slot < NR_SLOTS; slot++) {
		int err = lock_bytes(file->fd, F_OFD_SETLK, F_WRLCK, FIRST_SLOT_BYTE + slot, 1);

		file->last_index = (slot << SLOT_SHIFT) + size / sizeof(struct jitdump_wire_load);
		if (err != -EAGAIN && err != -EACCES)
			return err;
	}
	return -EMFILE;
}

static int start_or_join(struct jitdump_file *file, const char *name)
{
	int marked, err;

	if (fstat(file->fd, &file->stat))
		return -errno;
	/* Anything but a plain file of our own may be a trap that another user has set. */
	if (!S_ISREG(file->stat.st_mode) || file->stat.st_nlink != 1 ||
	    file->stat.st_uid != geteuid())
		return -EEXIST;
	err = lock_bytes(file->fd, F_OFD_SETLKW, F_WRLCK, OPENING_BYTE, 1);
	if (err)
		return err;
	if (fstat(file->fd, &file->stat))
		return -errno;

	/* Without a marker, the contents are those of a dead process with our number. */
	marked = file->stat.st_size ? find_marker(file, name) : 0;
	if (marked < 0)
		return marked;
	err = marked ? join_dump(file) : start_dump(file);
	err = err ?: take_slot(file);
	return err ?: lock_bytes(file->fd, F_OFD_SETLK, F_UNLCK, OPENING_BYTE, 1);
}

/* Returns a descriptor above the standard three, or a host without them would print to the dump. */
static int open_dump(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC, 0600);
	int moved;

	if (fd < 0)
		return errno == ELOOP ? -EEXIST : -errno;
	if (fd > STDERR_FILENO)
		return fd;
	moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close(fd);
	return moved < 0 ? -EMFILE : moved;
}

int jitdump__file_open(struct jitdump_file *file, const char *directory)
{
	char path[PATH_MAX];
	int fd, err;

	if (file->arch_clock && !HAS_COUNTER)
		return -EOPNOTSUPP;
	file->pid = getpid();
	if (snprintf(path, sizeof(path), "%s/jit-%" PRIu32 ".dump", directory, file->pid) >=
	    PATH_MAX)
		return -ENAMETOOLONG;
	fd = open_dump(path);
	if (fd < 0)
		return fd;
	file->fd = fd;
	file->marker = NULL;
	err = start_or_join(file, strrchr(path, '/'));
	if (err)
		release(file);
	return err;
}

/* A daemon closes the descriptors that it does not know, and may then use the number itself. */
static bool is_still_open(const struct jitdump_file *file)
{
	struct stat now;

	return !fstat(file->fd, &now) && now.st_dev == file->stat.st_dev &&
	       now.st_ino == file->stat.st_ino;
}

int jitdump__file_close(struct jitdump_file *file)
{
	int err;

	if (!is_still_open(file))
		return -EBADF;
	err = lock_bytes(file->fd, F_OFD_SETLKW, F_WRLCK, OPENING_BYTE, 1);
	if (!err && is_alone(file->fd)) {
		const struct jitdump_wire_prefix record = {
			.id = JITDUMP_CLOSE,
			.total_size = sizeof(record),
			.timestamp = jitdump__file_time(file),
		};

		err = jitdump__file_append(file, &record, sizeof(record));
		if (file->unmap_on_close && file->marker)
			munmap(file->marker, marker_size());
	}
	release(file);
	return err;
}

void jitdump__file_abandon(struct jitdump_file *file)
{
	if (file->fd >= 0 && is_still_open(file))
		close(file->fd);
	file->fd = -1;
}
