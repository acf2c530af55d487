// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>

#include "util/attach/running.h"
#include "util/attach/search.h"
#include "util/base/text.h"

/* Enough for a copy of a container's root, with the JVM's ~/.debug/jit/RUN/ in it. */
#define JIT_DIR_DEPTH	8
/* A path from a recording can have any number of parts. */
#define MAX_TAILS	16

static const char *join(struct pl_search *search, const char *dir, const char *name)
{
	char *path __autofree = NULL;

	name += strspn(name, "/");
	path = pl_format("%s%s%s", dir, pl_ends_with(dir, "/") ? "" : "/", name);
	return path ? pl_pool_string(&search->paths, path, strlen(path)) : NULL;
}

static int list_dir(struct pl_search *search, const char *dir, int depth, bool dumps_too);

static int list_entry(struct pl_search *search, const char *dir, const struct dirent *entry,
		      int depth, bool dumps_too)
{
	struct pl_listed listed;
	bool is_wanted;
	struct stat info;

	listed.is_map = pl_is_map_name(entry->d_name, &listed.pid);
	is_wanted = listed.is_map || (dumps_too && pl_is_dump_name(entry->d_name, &listed.pid));
	if (!is_wanted && (!depth || !strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..") ||
			   (entry->d_type != DT_DIR && entry->d_type != DT_UNKNOWN)))
		return 0;
	listed.path = join(search, dir, entry->d_name);
	if (!listed.path)
		return -ENOMEM;
	if (is_wanted)
		return pl_vec_push(&search->listed, listed);
	if (lstat(listed.path, &info) || !S_ISDIR(info.st_mode))
		return 0;
	return list_dir(search, listed.path, depth - 1, dumps_too);
}

/* A folder that cannot be read holds nothing for us. */
static int list_dir(struct pl_search *search, const char *dir, int depth, bool dumps_too)
{
	DIR *stream = dir ? opendir(dir) : NULL;
	const struct dirent *entry;
	int err = 0;

	if (!stream)
		return !dir || errno == ENOMEM ? -ENOMEM : 0;
	while (!err && (entry = readdir(stream)))
		err = list_entry(search, dir, entry, depth, dumps_too);
	closedir(stream);
	return err;
}

static int compare_paths(const void *left, const void *right)
{
	return strcmp(((const struct pl_listed *)left)->path,
		      ((const struct pl_listed *)right)->path);
}

/* Sorted, since a file system lists them in any order. */
static int list_root(struct pl_search *search, const char *dir, int depth, bool dumps_too)
{
	size_t start = search->listed.nr;
	int err = list_dir(search, dir, depth, dumps_too);

	if (search->listed.nr > start)
		qsort(search->listed.at + start, search->listed.nr - start,
		      sizeof(*search->listed.at), compare_paths);
	return err;
}

static int sort_by_pid(struct pl_search *search)
{
	size_t nr = search->listed.nr;
	struct pl_keyed *order __autofree = calloc(nr + 1, sizeof(*order));
	struct pl_listed *copy __autofree = calloc(nr + 1, sizeof(*copy));

	if (!order || !copy)
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++) {
		copy[i] = search->listed.at[i];
		order[i] = (struct pl_keyed){ .key = copy[i].pid, .value = i };
	}
	if (pl_sort_keyed(order, nr))
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++)
		search->listed.at[i] = copy[order[i].value];
	return 0;
}

static char *recording_folder(const struct pl_recording *rec)
{
	char *folder __autofree = pl_dirname(rec->file.path);

	if (!folder)
		return NULL;
	return rec->is_dir ? pl_format("%s/..", folder) : strdup(folder);
}

int pl_search_start(struct pl_search *search, const struct pl_timeline *timeline,
		    const struct pl_jit_options *options, struct pl_diag *diag)
{
	int err = 0;

	*search = (struct pl_search){
		.timeline = timeline,
		.options = options,
		.home = recording_folder(timeline->rec),
	};
	for (size_t i = 0; !err && i < options->nr_dirs; i++) {
		DIR *stream = opendir(options->dirs[i]);

		if (!stream)
			return pl_fail_errno(diag, options->dirs[i], "look for dumps in it");
		closedir(stream);
		err = list_root(search, options->dirs[i], JIT_DIR_DEPTH, true);
	}
	err = err ?: list_root(search, search->home, 0, true);
	if (options->symfs) {
		err = err ?: list_root(search, options->symfs, 0, true);
		err = err ?: list_root(search, join(search, options->symfs, "tmp"), 0, true);
	}
	err = err ?: list_root(search, "/tmp", 0, false);
	return err ?: sort_by_pid(search);
}

void pl_search_free(struct pl_search *search)
{
	free(search->home);
	pl_vec_free(&search->listed);
	pl_pool_free(&search->paths);
}

static int propose(struct pl_candidates *candidates, const char *path)
{
	pl_vec_for_each(known, &candidates->paths) {
		if (*known == path)
			return 0;
	}
	return path ? pl_vec_push(&candidates->paths, path) : -ENOMEM;
}

/* DIR/c for /a/b/c, and any of DIR/b/c and DIR/a/b/c that exists; the longest first. */
static int propose_under(struct pl_search *search, const char *dir, const char *path,
			 struct pl_candidates *candidates)
{
	int err = 0, nr_tails = 0;

	for (const char *tail = path; tail; tail = strchr(tail + 1, '/'))
		nr_tails++;
	for (const char *tail = path; !err && tail; tail = strchr(tail + 1, '/')) {
		const char *full;
		struct stat info;

		if (nr_tails-- > MAX_TAILS)
			continue;
		full = join(search, dir, tail);
		if (!full || !nr_tails || !stat(full, &info))
			err = propose(candidates, full);
	}
	return err;
}

/*
 * @path as @process saw it, through the root of the nearest of it and its ancestors that still
 * runs: a container outlives most of its processes. Leaves *@full NULL if none runs.
 */
static int path_in_root(struct pl_search *search, const struct pl_process *process,
			const char *path, const char **full)
{
	char root[32];

	*full = NULL;
	while (process && !pl_process_still_runs(search->timeline, process, NULL))
		process = process->before;
	if (!process)
		return 0;
	snprintf(root, sizeof(root), "/proc/%d/root", process->pid);
	*full = join(search, root, path);
	return *full ? 0 : -ENOMEM;
}

int pl_search_container(struct pl_search *search, const struct pl_process *process, s32 *pid,
			struct pl_candidates *candidates)
{
	struct stat inner, outer;
	const char *path;
	char name[32];
	int err;

	if (!process->has_anon_code)
		return 0;
	pl_process_still_runs(search->timeline, process, pid);
	snprintf(name, sizeof(name), "/tmp/perf-%d.map", *pid);
	err = path_in_root(search, process, name, &path);
	if (!path || stat(path, &inner))
		return err;
	/* Outside a container, the listing of /tmp has it under its plain name. */
	if (!stat(name, &outer) && pl_is_same_file(&inner, &outer))
		return 0;
	return propose(candidates, path);
}

int pl_search_moved(struct pl_search *search, const char *name, const struct pl_process *process,
		    struct pl_candidates *candidates)
{
	const struct pl_jit_options *options = search->options;
	size_t size = strlen(name) - (pl_ends_with(name, " (deleted)") ? strlen(" (deleted)") : 0);
	const char *path = pl_pool_string(&search->paths, name, size);
	int err = path ? 0 : -ENOMEM;
	const char *inside = NULL;

	for (size_t i = 0; !err && i < options->nr_dirs; i++)
		err = propose_under(search, options->dirs[i], path, candidates);
	if (!err && options->symfs)
		err = propose(candidates, join(search, options->symfs, path));
	err = err ?: propose(candidates, path);
	err = err ?: propose_under(search, search->home, path, candidates);
	err = err ?: path_in_root(search, process, path, &inside);
	return inside ? propose(candidates, inside) : err;
}

int pl_search_listed(struct pl_search *search, s32 pid, bool is_map,
		     struct pl_candidates *candidates)
{
	const struct pl_listed *listed = search->listed.at;
	int err = 0;

	for (size_t at = pl_bisect(i, search->listed.nr, listed[i].pid >= pid);
	     !err && at < search->listed.nr && listed[at].pid == pid; at++) {
		if (listed[at].is_map == is_map)
			err = propose(candidates, listed[at].path);
	}
	return err;
}

int pl_search_beside(struct pl_search *search, const char *dump, s32 pid,
		     struct pl_candidates *candidates)
{
	char *dir __autofree = pl_dirname(dump);
	char name[32];

	snprintf(name, sizeof(name), "perf-%d.map", pid);
	return propose(candidates, dir ? join(search, dir, name) : NULL);
}
