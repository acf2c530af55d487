// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "util/libjitdump/file.h"
#include "util/libjitdump/wire.h"

/*
 * Engines agree through locks on bytes of the file. The gate is held while one
 * opens or closes. Each open engine holds a seat, whose number is the top of
 * its code indexes. Other releases of the library rely on these values.
 */
#define GATE_BYTE	0
#define FIRST_SEAT_BYTE	1
#define NR_SEATS	0x8000
#define SEAT_SHIFT	48

/* Any length will do for perf. This one tells our marker from other writers'. */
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

int jitdump__file_append(const struct jitdump_file *file, const void *records, size_t size)
{
	ssize_t written = TEMP_FAILURE_RETRY(write(file->fd, records, size));

	if (written < 0)
		return -errno;
	if ((size_t)written == size)
		return 0;
	/* The disk is full, so no other engine has appended since. */
	if (written && ftruncate(file->fd, lseek(file->fd, 0, SEEK_CUR) - written))
		return -errno;
	return -ENOSPC;
}

static int lock_bytes(int fd, int command, short type, off_t start, off_t length)
{
	struct flock lock = { .l_type = type, .l_start = start, .l_len = length };

	return TEMP_FAILURE_RETRY(fcntl(fd, command, &lock)) ? -errno : 0;
}

static bool is_alone(int fd)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = FIRST_SEAT_BYTE, .l_len = NR_SEATS };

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

/* 1 if this process has our marker on the file, 0 if none, -EBUSY if another writer's. */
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

static int start_dump(const struct jitdump_file *file)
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
	int err;

	/* A process of the same number is at work here, from another PID namespace. */
	if (!is_alone(file->fd))
		return -EBUSY;
	if (ftruncate(file->fd, 0))
		return -errno;
	err = jitdump__file_append(file, &header, sizeof(header));
	if (err)
		return err;
	/* Never unmapped: perf would inject the whole dump again for a second marker. */
	if (mmap(NULL, marker_size(), PROT_READ | PROT_EXEC, MAP_PRIVATE, file->fd, 0) ==
	    MAP_FAILED)
		return -errno;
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

static int take_seat(struct jitdump_file *file)
{
	/* No earlier holder of a seat can have counted past the loads that fit in the file. */
	off_t size = lseek(file->fd, 0, SEEK_END);

	if (size < 0)
		return -errno;
	for (uint64_t seat = 0; seat < NR_SEATS; seat++) {
		int err = lock_bytes(file->fd, F_OFD_SETLK, F_WRLCK, FIRST_SEAT_BYTE + seat, 1);

		file->last_index = (seat << SEAT_SHIFT) + size / sizeof(struct jitdump_wire_load);
		if (err != -EAGAIN && err != -EACCES)
			return err;
	}
	return -EMFILE;
}

static int enter(struct jitdump_file *file, const char *name)
{
	int marked, err;

	if (fstat(file->fd, &file->stat))
		return -errno;
	/* Whatever else has the name was planted. */
	if (!S_ISREG(file->stat.st_mode) || file->stat.st_nlink != 1 ||
	    file->stat.st_uid != geteuid())
		return -EEXIST;
	err = lock_bytes(file->fd, F_OFD_SETLKW, F_WRLCK, GATE_BYTE, 1);
	if (err)
		return err;
	if (fstat(file->fd, &file->stat))
		return -errno;

	/* Without a marker, the contents are those of a dead process with our number. */
	marked = file->stat.st_size ? find_marker(file, name) : 0;
	if (marked < 0)
		return marked;
	return (marked ? join_dump(file) : start_dump(file)) ?: take_seat(file) ?:
	       lock_bytes(file->fd, F_OFD_SETLK, F_UNLCK, GATE_BYTE, 1);
}

int jitdump__file_open(struct jitdump_file *file, const char *directory)
{
	char path[PATH_MAX];
	int err;

	if (file->arch_clock && !HAS_COUNTER)
		return -EOPNOTSUPP;
	file->pid = getpid();
	if (snprintf(path, sizeof(path), "%s/jit-%" PRIu32 ".dump", directory, file->pid) >=
	    PATH_MAX)
		return -ENAMETOOLONG;
	file->fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC,
			0600);
	if (file->fd < 0)
		return errno == ELOOP ? -EEXIST : -errno;
	err = enter(file, strrchr(path, '/'));
	if (err)
		release(file);
	return err;
}

int jitdump__file_close(struct jitdump_file *file)
{
	int err = lock_bytes(file->fd, F_OFD_SETLKW, F_WRLCK, GATE_BYTE, 1);

	if (!err && is_alone(file->fd)) {
		const struct jitdump_wire_prefix record = {
			JITDUMP_CLOSE, sizeof(record), jitdump__file_time(file)
		};

		err = jitdump__file_append(file, &record, sizeof(record));
	}
	release(file);
	return err;
}

void jitdump__file_abandon(struct jitdump_file *file)
{
	struct stat now;

	/* A daemon closes what it inherits, so the number may be somebody else's by now. */
	if (file->fd >= 0 && !fstat(file->fd, &now) && now.st_dev == file->stat.st_dev &&
	    now.st_ino == file->stat.st_ino)
		close(file->fd);
	file->fd = -1;
}
