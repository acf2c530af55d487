// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

#include "util/symbol/inode.h"

bool pl_file_has_inode(const struct pl_file *file, const struct pl_inode *inode)
{
	/* Most file systems store an int here, but the request is declared with a long. */
	int generation[2] = {};

	/*
	 * The devices are not compared, as btrfs and overlayfs show stat() others than they show
	 * perf. The latter also keeps the number of a layer in the inode's upper bits.
	 */
	if ((u32)file->stat.st_ino != (u32)inode->number)
		return false;
	/* A new file often gets the number of the one that was just deleted. */
	return !inode->generation || ioctl(file->fd, FS_IOC_GETVERSION, generation) ||
	       !generation[0] || (u32)generation[0] == (u32)inode->generation;
}

bool pl_file_is_on_overlay(const struct pl_file *file)
{
	struct statfs system;

	return !fstatfs(file->fd, &system) && system.f_type == OVERLAYFS_SUPER_MAGIC;
}

u64 pl_path_changed_at(const char *path, const struct pl_inode *inode)
{
	struct pl_diag unheard = {};
	PL_SCOPED_FILE(file);

	if (pl_file_open(&file, path, &unheard))
		return 0;
	if (pl_file_has_inode(&file, inode))
		return pl_timespec_ns(&file.stat.st_mtim);
	if (file.stat.st_dev == makedev(inode->major, inode->minor))
		return pl_timespec_ns(&file.stat.st_ctim);
	return 0;
}

bool pl_file_is_unchanged(const struct stat *now, const struct stat *before)
{
	return now->st_ino == before->st_ino && now->st_size == before->st_size &&
	       pl_timespec_ns(&now->st_mtim) == pl_timespec_ns(&before->st_mtim);
}

u64 pl_file_created_at(const struct pl_file *file)
{
	struct statx info;

	if (statx(file->fd, "", AT_EMPTY_PATH, STATX_BTIME, &info) ||
	    !(info.stx_mask & STATX_BTIME))
		return 0;
	return info.stx_btime.tv_sec * NSEC_PER_SEC + info.stx_btime.tv_nsec;
}
