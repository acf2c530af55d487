/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An output that appears whole or not at all. It is written as a draft, which the commit closes
 * and renames. Where the file system allows, the draft has no name until then, so that a killed
 * run leaves nothing behind. "-", pipes, devices and open descriptors such as /dev/stdout are
 * written directly.
 */
#ifndef PL_BASE_OUTFILE_H
#define PL_BASE_OUTFILE_H

#include <sys/types.h>

#include "util/base/file.h"

struct pl_outfile {
	char *path;	/* NULL while closed */
	int fd;
	bool direct;
	char *draft;	/* the draft's name, once it has one */
};

#define PL_SCOPED_OUTFILE(name) struct pl_outfile name __cleanup(pl_outfile_close) = {}

/* Whatever the umask allows. Any other mode, such as an input's st_mode, is set as it is. */
#define PL_USUAL_MODE 0

/* For a path that the user gave: a symbolic link is followed, even if its target is missing. */
int pl_outfile_open(struct pl_outfile *out, const char *path, mode_t mode, struct pl_diag *diag);
/* For a path that we made up: whatever has that name is replaced, never written through. */
int pl_outfile_create(struct pl_outfile *out, const char *path, mode_t mode, struct pl_diag *diag);

static inline int pl_outfile_write(struct pl_outfile *out, const void *data, size_t size,
				   struct pl_diag *diag)
{
	return pl_write_all(out->fd, out->path, data, size, diag);
}

/* Writes @buffer and empties it. */
int pl_outfile_flush(struct pl_outfile *out, struct pl_buffer *buffer, struct pl_diag *diag);
int pl_outfile_commit(struct pl_outfile *out, struct pl_diag *diag);
/* Discards an output that was not committed. */
void pl_outfile_close(struct pl_outfile *out);

/* As mkdir -p. */
int pl_make_dirs(const char *path, struct pl_diag *diag);

#endif
