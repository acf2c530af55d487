// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/record/held-files.h"

/* This leaves room for others even under the usual limit of 1,024 open files. */
#define MAX_HELD 700

/*
 * An open file keeps its file system from being unmounted. That of the current folder is busy
 * anyway, and one that has just been given a program is hardly about to go.
 */
static bool may_hold(int fd, const struct timespec *start)
{
	struct stat file, here;

	if (fstat(fd, &file) || !S_ISREG(file.st_mode))
		return false;
	return file.st_mtime >= start->tv_sec || (!stat(".", &here) && here.st_dev == file.st_dev);
}

int pl_held_files_note(struct pl_held_files *files, const struct pl_mmap *mmap,
		       const struct timespec *start)
{
	size_t nr_seen = files->seen.items.nr;
	PL_SCOPED_BUFFER(key);
	int fd;

	if (!(mmap->prot & PERF_PROT_EXEC) || files->fds.nr == MAX_HELD)
		return 0;
	/* The name comes first, with its NUL, so that the key also serves as the path. */
	pl_put_bytes(&key, mmap->name.data, mmap->name.size);
	pl_put_bytes(&key, &mmap->build_id, sizeof(mmap->build_id));
	pl_put64(&key, mmap->ino);
	if (key.failed || pl_pool_add(&files->seen, key.data, key.size) < 0 ||
	    pl_vec_reserve(&files->fds, files->fds.nr + 1))
		return -ENOMEM;
	if (files->seen.items.nr == nr_seen || *key.data != '/')
		return 0;
	fd = open((const char *)key.data, O_PATH | O_CLOEXEC);
	if (fd >= 0 && may_hold(fd, start))
		files->fds.at[files->fds.nr++] = fd;
	else if (fd >= 0)
		close(fd);
	return 0;
}

void pl_held_files_free(struct pl_held_files *files)
{
	pl_vec_for_each(fd, &files->fds)
		close(*fd);
	pl_vec_free(&files->fds);
	pl_pool_free(&files->seen);
}
