// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "util/base/outfile.h"
#include "util/base/text.h"

#define MAX_LINKS 40

static int link_as(const struct pl_outfile *out, const char *path)
{
	char self[32];

	snprintf(self, sizeof(self), "/proc/self/fd/%d", out->fd);
	return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

/* Gives the open file a name of no importance or, if none is open, makes one with @mode. */
static int name_draft(struct pl_outfile *out, mode_t mode)
{
	char *dir __autofree = pl_dirname(out->path);

	for (unsigned int try = 0; dir; try++) {
		char *draft = pl_format("%s/.perf-lite.%d.%u", dir, getpid(), try);
		int ret;

		if (!draft)
			break;
		if (out->fd >= 0)
			ret = link_as(out, draft);
		else
			ret = open(draft, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
		if (ret >= 0) {
			out->fd = out->fd >= 0 ? out->fd : ret;
			out->draft = draft;
			return 0;
		}
		free(draft);
		if (errno != EEXIST)
			break;
	}
	return -1;
}

static int open_draft(struct pl_outfile *out, mode_t mode)
{
	char *dir __autofree = pl_dirname(out->path);

	/* A nameless file leaves nothing behind if we are killed; naming it takes /proc. */
	if (dir && !access("/proc/self/fd", F_OK))
		out->fd = open(dir, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
	return out->fd >= 0 ? 0 : name_draft(out, mode);
}

int pl_outfile_create(struct pl_outfile *out, const char *path, mode_t mode, struct pl_diag *diag)
{
	*out = (struct pl_outfile){ .path = strdup(path), .fd = -1 };
	if (!out->path)
		return -ENOMEM;
	if (open_draft(out, mode == PL_USUAL_MODE ? 0666 : 0600))
		return pl_fail_errno(diag, path, "create");
	/* A file system without modes leaves the file private, which is safe. */
	if (mode != PL_USUAL_MODE)
		fchmod(out->fd, mode & 0777);
	return 0;
}

/* The number N if @path is the entry /proc/self/fd/N by any spelling of its folder; or -1. */
static int number_in_own_fds(const char *path)
{
	char *dir __autofree = pl_dirname(path);
	char *real __autofree = dir ? realpath(dir, NULL) : NULL;
	char *own __autofree = realpath("/proc/self/fd", NULL);
	char *thread __autofree = realpath("/proc/thread-self/fd", NULL);

	if (real && ((own && !strcmp(real, own)) || (thread && !strcmp(real, thread))))
		return strtol(pl_basename(path), NULL, 10);
	return -1;
}

/*
 * Returns the path at which the links from @path end, which need not exist; or NULL without
 * memory. If they lead to a descriptor of ours, as /dev/stdout does, *@fd is that; else it is -1.
 */
static char *follow_links(const char *path, int *fd)
{
	char *link = strdup(path);

	*fd = -1;
	for (int hops = 0; link && hops < MAX_LINKS; hops++) {
		char *dir __autofree = pl_dirname(link);
		char target[PATH_MAX];
		ssize_t size = readlink(link, target, sizeof(target) - 1);

		*fd = size > 0 ? number_in_own_fds(link) : -1;
		if (*fd >= 0 || size <= 0)
			break;
		target[size] = 0;
		free(link);
		if (!dir)
			return NULL;
		link = *target == '/' ? strdup(target) : pl_format("%s/%s", dir, target);
	}
	return link;
}

/* Writes to a copy of @fd or, if that is -1, opens @path. */
static int open_direct(struct pl_outfile *out, const char *path, int fd, struct pl_diag *diag)
{
	*out = (struct pl_outfile){ .path = strdup(path), .direct = true };
	if (!out->path)
		return -ENOMEM;
	out->fd = fd >= 0 ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : open(path, O_WRONLY | O_CLOEXEC);
	return out->fd < 0 ? pl_fail_errno(diag, path, "open") : 0;
}

int pl_outfile_open(struct pl_outfile *out, const char *path, mode_t mode, struct pl_diag *diag)
{
	char *target __autofree = NULL;
	char *end __autofree = NULL;
	bool is_dangling;
	struct stat info;
	int fd;

	if (!strcmp(path, "-"))
		return open_direct(out, "<stdout>", STDOUT_FILENO, diag);
	if (lstat(path, &info) || S_ISREG(info.st_mode))
		return pl_outfile_create(out, path, mode, diag);
	/* The kernel refuses to follow a stranger's link in a folder such as /tmp, and so do we. */
	is_dangling = stat(path, &info);
	if (is_dangling && errno != ENOENT)
		return pl_fail_errno(diag, path, "follow the link");
	end = follow_links(path, &fd);
	if (!end)
		return -ENOMEM;
	if (is_dangling)
		return pl_outfile_create(out, end, mode, diag);
	/* Whoever opened a descriptor chose where writes go, so its file is not opened anew. */
	if (fd >= 0 || !S_ISREG(info.st_mode))
		return open_direct(out, path, fd, diag);
	target = realpath(path, NULL);
	if (!target)
		return pl_fail_errno(diag, path, "follow the link");
	return pl_outfile_create(out, target, mode, diag);
}

int pl_outfile_flush(struct pl_outfile *out, struct pl_buffer *buffer, struct pl_diag *diag)
{
	int err = pl_buffer_status(buffer);

	if (!err)
		err = pl_outfile_write(out, buffer->data, buffer->size, diag);
	buffer->size = 0;
	return err;
}

int pl_outfile_commit(struct pl_outfile *out, struct pl_diag *diag)
{
	int fd;

	if (out->direct)
		return 0;
	if (!out->draft && name_draft(out, 0))
		return pl_fail_errno(diag, out->path, "create");

	/* Network file systems report a full disk only on close. */
	fd = out->fd;
	out->fd = -1;
	if (close(fd) || rename(out->draft, out->path)) {
		int err = pl_fail_errno(diag, out->path, "write");

		unlink(out->draft);
		return err;
	}
	return 0;
}

void pl_outfile_close(struct pl_outfile *out)
{
	if (out->path && out->fd >= 0) {
		close(out->fd);
		if (out->draft)
			unlink(out->draft);
	}
	free(out->draft);
	free(out->path);
	*out = (struct pl_outfile){};
}

int pl_make_dirs(const char *path, struct pl_diag *diag)
{
	char *partial __autofree = pl_format("%s/", path);

	if (!partial)
		return -ENOMEM;
	if (!mkdir(path, 0777) || errno == EEXIST)
		return 0;
	for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = 0;
		if (mkdir(partial, 0777) && errno != EEXIST)
			return pl_fail_errno(diag, partial, "make the folder");
		*slash = '/';
	}
	return 0;
}
