/* SPDX-License-Identifier: GPL-2.0-only */
/* Making a recording carry the names of its own samples, so that it needs no other file. */
#ifndef PL_INJECT_EMBED_H
#define PL_INJECT_EMBED_H

#include "util/attach/attach.h"

struct pl_embed_options {
	const char *path;			/* what the file is called */
	const struct pl_jit_options *jit;
	const char *kallsyms, *vmlinux;		/* or NULL */
	/*
	 * The recording that the file is a copy of, or NULL. Dumps are sought beside that one, and
	 * its times tell which programs have changed since they ran.
	 */
	const struct pl_recording *original;
	bool warns;				/* of the names that cannot be had */
	bool warned_of_jit;			/* but not of JIT code, as inject -j has */
};

/* The dumps and maps that are no longer needed. Free it with pl_vec_free(). */
struct pl_stored_files {
	struct pl_stored_file {
		u64 device, inode;
	} *at;
	size_t nr, capacity;
};

/*
 * Adds the feature to the finished recording that is open for writing as @fd, or replaces it. The
 * features must be the last thing in the file, as they are in all that we write. The records are
 * left alone. If the names cannot be gathered, or the disk is full, a file that had no such feature
 * is as it was.
 *
 * @stored may be NULL. It leaves out the files of processes that still run, which may write more.
 */
int pl_embed(int fd, const struct pl_embed_options *options, struct pl_stored_files *stored,
	     struct pl_diag *diag);

bool pl_stored_files_hold(const struct pl_stored_files *stored, u64 device, u64 inode);

#endif
