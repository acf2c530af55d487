/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Input files. They are read with pread() and never mapped: a mapping would
 * count against our memory, and turn a file that shrinks into a SIGBUS.
 */
#ifndef PL_BASE_FILE_H
#define PL_BASE_FILE_H

#include <sys/stat.h>

#include "util/base/buffer.h"
#include "util/base/diag.h"

struct pl_file {
	char *path;	/* NULL while closed */
	int fd;
	u64 size;
	struct stat stat;
};

#define PL_SCOPED_FILE(name) struct pl_file name __cleanup(pl_file_close) = {}

/* Regular files only, so that a path from a recording cannot name a FIFO and hang us. */
int pl_file_open(struct pl_file *file, const char *path, struct pl_diag *diag);
/* What the user named, which may also be "-" or a pipe. A pipe is left as it is. */
int pl_file_open_input(struct pl_file *file, const char *path, struct pl_diag *diag);
/* The same, but a pipe is first copied to a temporary file. */
int pl_file_open_stream(struct pl_file *file, const char *path, struct pl_diag *diag);
/* A nameless, empty file in $TMPDIR, called @label in messages. */
int pl_file_open_temporary(struct pl_file *file, const char *label, struct pl_diag *diag);
void pl_file_close(struct pl_file *file);

static inline bool pl_file_is_pipe(const struct pl_file *file)
{
	return S_ISFIFO(file->stat.st_mode) || S_ISSOCK(file->stat.st_mode);
}

static inline bool pl_is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* perf's rule: trust only files that belong to this user or to root. */
int pl_file_check_owner(const struct pl_file *file, struct pl_diag *diag);

/* All of @size bytes, or an error. */
int pl_file_read(const struct pl_file *file, void *to, size_t size, u64 offset,
		 struct pl_diag *diag);
int pl_file_read_into(const struct pl_file *file, struct pl_buffer *to, u64 size, u64 offset,
		      struct pl_diag *diag);
/* Writes at the end of a temporary file. */
int pl_file_append(struct pl_file *file, const void *data, size_t size, struct pl_diag *diag);

int pl_write_all(int fd, const char *path, const void *data, size_t size, struct pl_diag *diag);

/* A view that slides forward over a file, for walking its records. */
struct pl_window {
	const struct pl_file *file;
	u64 limit;	/* where reading ahead stops */
	u64 start;
	struct pl_buffer bytes;
};

int pl_window_move(struct pl_window *window, u64 offset, size_t size, struct pl_diag *diag);

/* Points @data at @size bytes from @offset, valid until the next call. */
static inline int pl_window_get(struct pl_window *window, u64 offset, size_t size,
				const u8 **data, struct pl_diag *diag)
{
	if (unlikely(offset < window->start ||
		     offset - window->start + size > window->bytes.size)) {
		int err = pl_window_move(window, offset, size, diag);

		if (err)
			return err;
	}
	*data = window->bytes.data + (offset - window->start);
	return 0;
}

static inline void pl_window_free(struct pl_window *window)
{
	pl_buffer_free(&window->bytes);
}

const char *pl_basename(const char *path);
/* The folder that holds @path, to be freed; NULL without memory. */
char *pl_dirname(const char *path);

#endif
