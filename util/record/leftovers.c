// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "util/base/text.h"
#include "util/record/leftovers.h"
#include "util/record/sysfs.h"

#define SIGNATURE_RANGE 4096

struct sweep {
	const struct pl_writers *writers;
	const struct pl_stored_files *stored;
	struct pl_pool kept;			/* the paths */
	struct pl_diag *diag;

	/* Of the file at hand. The writer is NULL in our own folder. */
	const struct pl_writer *writer;
	const struct pl_runtime_output *output;
};

/* Where a file system keeps no time of birth, the last change must do. */
static bool is_new(const struct sweep *sweep, const char *path, mode_t type, struct statx *info)
{
	const struct timespec *start = &sweep->writers->start;
	const struct statx_timestamp *made;

	if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, info) ||
	    (info->stx_mode & S_IFMT) != type)
		return false;
	made = info->stx_mask & STATX_BTIME ? &info->stx_btime : &info->stx_mtime;
	if (made->tv_sec != start->tv_sec)
		return made->tv_sec > start->tv_sec;
	return made->tv_nsec >= start->tv_nsec;
}

static bool has_signature(const char *path, const char *signature)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char start[SIGNATURE_RANGE];
	ssize_t size;

	if (fd < 0)
		return false;
	size = read(fd, start, sizeof(start));
	close(fd);
	if (size <= 0)
		return !size;
	return memmem(start, size, signature, strlen(signature));
}

static bool starts_with_any(const char *line, const char *const *starts)
{
	while (*starts && !pl_starts_with(line, *starts))
		starts++;
	return *starts;
}

static bool has_only_lines(const char *path, const char *const *starts)
{
	FILE *file = fopen(path, "re");
	char *line __autofree = NULL;
	size_t capacity = 0;
	bool is_at_end;

	if (!file)
		return false;
	/* A killed writer may leave a part of a last line, which reaches the end too. */
	while (getline(&line, &capacity, file) > 0 && starts_with_any(line, starts))
		;
	is_at_end = feof(file);
	fclose(file);
	return is_at_end;
}

static bool looks_like_ours(const char *path, const struct pl_runtime_output *output)
{
	return (!output->signature || has_signature(path, output->signature)) &&
	       (!output->own_lines || has_only_lines(path, output->own_lines));
}

static bool is_needed(const struct sweep *sweep, const struct statx *info)
{
	u64 device = makedev(info->stx_dev_major, info->stx_dev_minor);
	const struct pl_writer *writer = sweep->writer;

	if (sweep->output->kind == PL_OUTPUT_LOG)
		return false;
	if (sweep->stored && pl_stored_files_hold(sweep->stored, device, info->stx_ino))
		return false;
	/* A process that still runs may be recorded again. */
	if (writer && !kill(writer->pid, 0))
		return true;
	return info->stx_size && (!sweep->stored || !writer || writer->nr_samples);
}

/* @inode is that of the file that the process mapped, or 0. Returns 0 or -ENOMEM. */
static int remove_file(struct sweep *sweep, const char *path, u64 inode)
{
	struct statx info;

	if (!is_new(sweep, path, S_IFREG, &info) || (inode && info.stx_ino != inode) ||
	    !looks_like_ours(path, sweep->output))
		return 0;
	if (is_needed(sweep, &info))
		return pl_pool_string(&sweep->kept, path, strlen(path)) ? 0 : -ENOMEM;
	if (!unlink(path) && sweep->diag->verbose)
		pl_note(sweep->diag, "removed %s", path);
	return 0;
}

static int remove_dump(struct sweep *sweep, const char *pattern)
{
	const char *dump = sweep->writer->dump;
	char *folder __autofree = NULL;
	struct statx info;

	if (!dump || fnmatch(pattern, pl_basename(dump), 0))
		return 0;
	folder = strdup(dump);
	if (!folder || remove_file(sweep, dump, sweep->writer->dump_inode))
		return -ENOMEM;
	/* rmdir() leaves a folder that still holds anything. */
	for (unsigned int i = 0; i < sweep->output->nr_own_folders && strrchr(folder, '/'); i++) {
		*strrchr(folder, '/') = 0;
		if (is_new(sweep, folder, S_IFDIR, &info))
			rmdir(folder);
	}
	return 0;
}

static int remove_in_folder(struct sweep *sweep, const char *folder, const char *pattern)
{
	PL_SCOPED_LISTING(names);
	int err = folder ? pl_sysfs_list(&names, pattern, "%s", folder) : 0;

	pl_vec_for_each(name, &names) {
		char *path __autofree = pl_format("%s/%s", folder, *name);

		if (!err)
			err = path ? remove_file(sweep, path, 0) : -ENOMEM;
	}
	return err;
}

static int remove_output(struct sweep *sweep)
{
	const char *name = sweep->output->name, *pid = strstr(name, "PID");
	const struct pl_writer *writer = sweep->writer;
	char *pattern __autofree = pl_format("%.*s%d%s", (int)(pid - name), name, writer->pid,
					     pid + strlen("PID"));
	char *beside_dump __autofree = writer->dump ? pl_dirname(writer->dump) : NULL;

	if (!pattern)
		return -ENOMEM;
	if (sweep->output->kind == PL_OUTPUT_DUMP)
		return remove_dump(sweep, pattern);
	if (*pattern != '/')
		return remove_in_folder(sweep, beside_dump, pattern);
	return remove_file(sweep, pattern, 0);
}

static int remove_outputs(struct sweep *sweep)
{
	const struct pl_runtime *runtime = sweep->writer->runtime;
	int err = 0;

	if (!runtime->outputs || !pl_environment_turned_on(sweep->writers->environment, runtime))
		return 0;
	for (u32 i = 0; !err && runtime->outputs[i].name; i++) {
		sweep->output = &runtime->outputs[i];
		if (!(sweep->writer->users_files & 1U << i))
			err = remove_output(sweep);
	}
	return err;
}

static void tell_of_kept(const struct sweep *sweep)
{
	size_t nr = sweep->kept.items.nr;

	if (!nr)
		return;
	pl_note(sweep->diag, "kept %zu file%s of JIT names, such as %s, since %s", nr,
		pl_plural(nr), (const char *)sweep->kept.items.at[0].data,
		sweep->stored ? "their processes still run, or they could not be read" :
				"the recording does not carry those");
	for (size_t i = 1; sweep->diag->verbose && i < nr; i++)
		pl_note(sweep->diag, "kept %s", (const char *)sweep->kept.items.at[i].data);
}

int pl_remove_leftovers(const struct pl_writers *writers, const struct pl_stored_files *stored,
			struct pl_diag *diag)
{
	static const struct pl_runtime_output any_dump = { .kind = PL_OUTPUT_DUMP };
	struct sweep sweep = {
		.writers = writers,
		.stored = stored,
		.diag = diag,
		.output = &any_dump,
	};
	int err = remove_in_folder(&sweep, writers->environment->folder, "jit-*.dump");

	pl_vec_for_each(writer, &writers->list) {
		sweep.writer = writer;
		err = err ?: remove_outputs(&sweep);
	}
	tell_of_kept(&sweep);
	pl_pool_free(&sweep.kept);
	return err;
}
