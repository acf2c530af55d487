// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/base/text.h"

/* Small enough to stay in the second-level cache between the kernel's copy and our walk. */
#define READ_AHEAD (128 * 1024)

/* A file with holes may be this many times as large as its blocks, plus the slack. */
#define MAX_SPARSE_RATIO	256
#define SPARSE_SLACK		(16 << 20)

/*
 * Sizes and counts are checked against the size of their file, which holes make free.
 * The blocks alone would not tell: some file systems compress, and some count none.
 */
static bool is_hollow(int fd, const struct stat *info)
{
	off_t hole;

	if (info->st_size <= SPARSE_SLACK ||
	    (info->st_size - SPARSE_SLACK) / (MAX_SPARSE_RATIO * S_BLKSIZE) < info->st_blocks)
		return false;
	hole = lseek(fd, 0, SEEK_HOLE);
	lseek(fd, 0, SEEK_SET);
	return hole >= 0 && hole < info->st_size;
}

/* Takes over @fd, which may be the -1 of a failed open. */
static int adopt(struct pl_file *file, int fd, const char *path, struct pl_diag *diag)
{
	int err;

	*file = (struct pl_file){ .fd = fd };
	if (fd < 0)
		return pl_fail_errno(diag, path, "open");
	if (fstat(fd, &file->stat)) {
		err = pl_fail_errno(diag, path, "examine");
	} else if (is_hollow(fd, &file->stat)) {
		err = pl_fail_limit(diag,
				    "%s: a sparse file, past the limit of %d times the room it takes; check the path, or copy it with cp --sparse=never",
				    path, MAX_SPARSE_RATIO);
	} else {
		file->size = file->stat.st_size;
		file->path = strdup(path);
		err = file->path ? 0 : -ENOMEM;
	}
	if (err)
		close(fd);
	return err;
}

int pl_file_open(struct pl_file *file, const char *path, struct pl_diag *diag)
{
	int err;

	/* Look first: merely opening a device can have an effect. */
	*file = (struct pl_file){};
	if (stat(path, &file->stat))
		return pl_fail_errno(diag, path, "open");
	if (S_ISREG(file->stat.st_mode)) {
		err = adopt(file, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), path, diag);
		if (err || S_ISREG(file->stat.st_mode))
			return err;
		pl_file_close(file);
	}
	return pl_fail_refused(diag, "%s: not a regular file; check the path", path);
}

static const char *temporary_dir(void)
{
	const char *dir = getenv("TMPDIR");

	return dir && *dir ? dir : "/tmp";
}

int pl_file_open_temporary(struct pl_file *file, const char *label, struct pl_diag *diag)
{
	char *name __autofree = pl_format("%s/perf-lite.XXXXXX", temporary_dir());
	int fd;

	if (!name)
		return -ENOMEM;
	fd = mkostemp(name, O_CLOEXEC);
	if (fd < 0)
		return pl_fail_errno(diag, temporary_dir(), "hold a temporary file ($TMPDIR)");
	unlink(name);
	return adopt(file, fd, label, diag);
}

static int spool(struct pl_file *file, const struct pl_file *stream, struct pl_diag *diag)
{
	u8 *block __autofree = malloc(READ_AHEAD);
	int err = block ? pl_file_open_temporary(file, stream->path, diag) : -ENOMEM;

	while (!err) {
		ssize_t got = read(stream->fd, block, READ_AHEAD);

		if (!got)
			return 0;
		if (got > 0)
			err = pl_file_append(file, block, got, diag);
		else if (errno != EINTR)
			err = pl_fail_errno(diag, stream->path, "read");
	}
	pl_file_close(file);
	return err;
}

int pl_file_open_input(struct pl_file *file, const char *path, struct pl_diag *diag)
{
	int err;

	if (!strcmp(path, "-"))
		err = adopt(file, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "<stdin>", diag);
	else
		err = adopt(file, open(path, O_RDONLY | O_CLOEXEC), path, diag);
	if (err || pl_file_is_pipe(file) || S_ISREG(file->stat.st_mode))
		return err;
	err = pl_fail_refused(diag, "%s: neither a file nor a pipe; name a file with -i",
			      file->path);
	pl_file_close(file);
	return err;
}

int pl_file_open_stream(struct pl_file *file, const char *path, struct pl_diag *diag)
{
	int err = pl_file_open_input(file, path, diag);
	PL_SCOPED_FILE(stream);

	if (err || !pl_file_is_pipe(file))
		return err;
	stream = *file;
	*file = (struct pl_file){};
	return spool(file, &stream, diag);
}

void pl_file_close(struct pl_file *file)
{
	if (file->path)
		close(file->fd);
	free(file->path);
	file->path = NULL;
}

int pl_file_check_owner(const struct pl_file *file, struct pl_diag *diag)
{
	if (file->stat.st_uid && file->stat.st_uid != geteuid())
		return pl_fail_refused(diag,
				       "%s: not owned by current user or root; use -f to override",
				       file->path);
	return 0;
}

int pl_file_read(const struct pl_file *file, void *to, size_t size, u64 offset,
		 struct pl_diag *diag)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(file->fd, (u8 *)to + done, size - done, offset + done);

		if (got > 0)
			done += got;
		else if (!got)
			return pl_fail_damage_at(diag, file->path, offset + done,
						 "the file shrank while it was read; run again once nothing changes it");
		else if (errno != EINTR)
			return pl_fail_errno(diag, file->path, "read");
	}
	return 0;
}

int pl_file_read_into(const struct pl_file *file, struct pl_buffer *to, u64 size, u64 offset,
		      struct pl_diag *diag)
{
	u8 *room = size < SIZE_MAX ? pl_buffer_room(to, size) : NULL;
	int err = room ? pl_file_read(file, room, size, offset, diag) : -ENOMEM;

	if (!err)
		to->size += size;
	return err;
}

int pl_write_all(int fd, const char *path, const void *data, size_t size, struct pl_diag *diag)
{
	for (size_t done = 0; done < size;) {
		ssize_t put = write(fd, (const u8 *)data + done, size - done);

		if (put >= 0)
			done += put;
		else if (errno != EINTR)
			return pl_fail_errno(diag, path, "write");
	}
	return 0;
}

int pl_file_append(struct pl_file *file, const void *data, size_t size, struct pl_diag *diag)
{
	int err = pl_write_all(file->fd, "a temporary file in $TMPDIR", data, size, diag);

	if (!err)
		file->size += size;
	return err;
}

int pl_window_move(struct pl_window *window, u64 offset, size_t size, struct pl_diag *diag)
{
	u64 left = window->limit > offset ? window->limit - offset : 0;

	window->start = offset;
	window->bytes.size = 0;
	return pl_file_read_into(window->file, &window->bytes, max(size, min(left, READ_AHEAD)),
				 offset, diag);
}

const char *pl_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *pl_dirname(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? strndup(path, max(slash - path, 1)) : strdup(".");
}
