/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a file system says about whether a file is still the one that was mapped. This is all the
 * evidence there is when a recording has no build id for the file. Times are those of the wall
 * clock, in nanoseconds.
 */
#ifndef PL_SYMBOL_INODE_H
#define PL_SYMBOL_INODE_H

#include "util/base/file.h"

/* As an MMAP2 record gives it. */
struct pl_inode {
	u32 major, minor;
	u64 number;
	u64 generation;		/* 0 if it is unknown */
};

static inline bool pl_inode_is_known(const struct pl_inode *inode)
{
	return inode->number && (inode->major || inode->minor);
}

bool pl_file_has_inode(const struct pl_file *file, const struct pl_inode *inode);
/* Whether @file is on a stacked file system, whose inodes may not be those that were mapped. */
bool pl_file_is_on_overlay(const struct pl_file *file);

/*
 * When the file at @path last became something other than what @inode held: when it was written,
 * or when another file of that file system took its name. Returns 0 if that cannot be told.
 */
u64 pl_path_changed_at(const char *path, const struct pl_inode *inode);

static inline u64 pl_timespec_ns(const struct timespec *time)
{
	return time->tv_sec * NSEC_PER_SEC + time->tv_nsec;
}

/* Whether a file with the status @now has the inode, the size and the time that it had @before. */
bool pl_file_is_unchanged(const struct stat *now, const struct stat *before);

/* Returns 0 if the file system does not tell. */
u64 pl_file_created_at(const struct pl_file *file);

#endif
