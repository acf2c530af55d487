// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <spawn.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util/attach/attach.h"
#include "util/base/outfile.h"
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/header/embedded.h"
#include "util/inject/archive.h"
#include "util/inject/buildid-cache.h"
#include "util/inject/hits.h"
#include "util/symbol/build-id.h"

/* These are perf's names. */
#define SUFFIX		".tar.bz2"
#define ALL_PREFIX	"perf.all"
#define SYMBOLS		"perf.symbols.tar.bz2"

#define MAX_OPEN_FOLDERS 16

struct archiver {
	struct pl_recording *rec;
	struct pl_diag *diag;
	struct pl_timeline timeline;
	struct pl_attachment *attachment;
	struct pl_map_dsos *dsos;
	struct pl_table seen;		/* dsos */
	char *folder, *cache;		/* a temporary folder, and the cache that is made in it */
	size_t nr_files, nr_without_id;
};

/* @fd becomes tar's descriptor @as. tar explains its own failures. */
static int run_tar(const char *const *argv, int fd, int as, struct pl_diag *diag)
{
	posix_spawn_file_actions_t actions;
	int err = posix_spawn_file_actions_init(&actions), status;
	pid_t pid;

	if (err)
		return -ENOMEM;
	err = posix_spawn_file_actions_adddup2(&actions, fd, as);
	err = err ?: posix_spawnp(&pid, argv[0], &actions, NULL, (char **)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (err)
		return pl_fail_io(diag, "tar cannot be run (%s); install tar and bzip2",
				  strerror(err));
	if (waitpid(pid, &status, 0) < 0 || !WIFEXITED(status) || WEXITSTATUS(status))
		return pl_fail_io(diag,
				  "tar failed, for the reason that it gave above; it needs bzip2, and room for its output");
	return 0;
}

static int write_tar(const char *path, const char *const *argv, mode_t mode, struct pl_diag *diag)
{
	PL_SCOPED_OUTFILE(out);
	int err = pl_outfile_create(&out, path, mode, diag);

	err = err ?: run_tar(argv, out.fd, STDOUT_FILENO, diag);
	return err ?: pl_outfile_commit(&out, diag);
}

static int make_folder(struct archiver *self)
{
	const char *tmp = getenv("TMPDIR");
	char *name __autofree = pl_format("%s/perf-lite-archive.XXXXXX", tmp && *tmp ? tmp : "/tmp");

	if (!name)
		return -ENOMEM;
	if (!mkdtemp(name))
		return pl_fail_errno(self->diag, name, "make the folder");
	self->folder = realpath(name, NULL);
	self->cache = self->folder ? pl_format("%s/cache", self->folder) : NULL;
	if (!self->folder)
		rmdir(name);
	return self->cache ? 0 : -ENOMEM;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *where)
{
	remove(path);
	return 0;
}

static int add_dso(struct archiver *self, struct pl_dso *dso, const char *name,
		   const struct pl_build_id *id)
{
	struct pl_dso_files files;
	int err = pl_dso_files(dso, &files);
	const struct {
		const char *role, *path;
	} entries[] = {
		{ .role = pl_starts_with(name, "[vdso") ? "vdso" : "elf", .path = files.code },
		{ .role = "debug", .path = files.debug },
		{ .role = "kallsyms", .path = files.kallsyms },
	};

	for (size_t i = 0; !err && i < ARRAY_SIZE(entries); i++) {
		if (!entries[i].path)
			continue;
		err = pl_buildid_cache_copy(self->cache, name, id, entries[i].role, entries[i].path,
					    self->diag);
		self->nr_files++;
		if (self->diag->verbose)
			pl_note(self->diag, "adding %s", entries[i].path);
	}
	return err;
}

static int add_mapping(struct archiver *self, const struct pl_mapping *mapping)
{
	bool is_kernel = mapping->process == &self->timeline.kernel && !pl_map_is_module(mapping);
	struct pl_build_id id = pl_map_build_id(self->dsos, mapping);
	struct pl_dso *dso = pl_map_dso(self->dsos, mapping);

	if (dso && pl_table_find(&self->seen, &dso))
		return 0;
	if (!dso || !pl_table_add(&self->seen, &dso))
		return -ENOMEM;
	if (id.size)
		return add_dso(self, dso, is_kernel ? PL_KERNEL_NAME : mapping->name, &id);
	/* The kernel gives no id for the vDSO's mapping, but our recordings carry its names. */
	if (*mapping->name == '[' && pl_header_has(&self->rec->header, PL_HEADER_EMBEDDED))
		return 0;
	self->nr_without_id += mapping->is_executable;
	return 0;
}

static int fill_cache(struct archiver *self)
{
	const struct pl_timeline *timeline = &self->timeline;
	bool *is_hit __autofree = NULL;
	int err = pl_find_hits(&is_hit, timeline, self->dsos, self->diag);

	for (size_t i = 0; !err && i < timeline->mappings.nr; i++) {
		const struct pl_mapping *mapping = &timeline->mappings.at[i];

		if (is_hit[i] && mapping->process && mapping->kind != PL_MAPPING_ANON &&
		    mapping->kind != PL_MAPPING_KSYMBOL)
			err = add_mapping(self, mapping);
	}
	return err;
}

static bool needs_dumps(const struct archiver *self)
{
	pl_vec_for_each(owner, &self->timeline.owners) {
		if (!owner->process->was_injected)
			return !pl_header_has(&self->rec->header, PL_HEADER_EMBEDDED);
	}
	return false;
}

static int judge(struct archiver *self)
{
	const char *path = self->rec->file.path;
	struct pl_diag *diag = self->diag;

	pl_dsos_warn_of_lacking(pl_map_all_dsos(self->dsos), "the archive lacks one file: ", diag);
	if (!self->nr_files && self->nr_without_id)
		return pl_fail_refused(diag,
				       "%s has no build ids for its sampled files, and an archive goes by those; add them with perf-lite inject -b",
				       path);
	if (!self->nr_files)
		return pl_fail_refused(diag,
				       "%s: none of its sampled files was found, so there is nothing to archive; run this where it was recorded",
				       path);
	if (self->nr_without_id)
		pl_warn(diag, PL_WARN_ARCHIVE_INCOMPLETE,
			"%s has no build id for %zu sampled file%s, which the archive therefore lacks; link with --build-id, and add the ids with perf-lite inject -b",
			path, self->nr_without_id, pl_plural(self->nr_without_id));
	if (needs_dumps(self))
		pl_warn(diag, PL_WARN_ARCHIVE_INCOMPLETE,
			"%s: an archive cannot hold jitdumps or perf maps; run perf-lite inject -j first, and archive its output",
			path);
	return 0;
}

static int load(struct archiver *self)
{
	const struct pl_map_dsos_options files = {};
	const struct pl_jit_options jit = {};
	int err;

	self->dsos = pl_map_dsos_new(self->rec, &files);
	if (!self->dsos)
		return -ENOMEM;
	err = pl_timeline_build(&self->timeline, self->rec, NULL, NULL, self->diag);
	err = err ?: pl_recording_check(self->rec, self->diag);
	err = err ?: pl_attach(&self->attachment, &self->timeline, &jit, self->diag);
	return err ?: pl_map_dsos_attach(self->dsos, &self->timeline);
}

/* The recording as the user knows it: a file, or the folder that --threads made. */
static char *recording_path(const struct pl_recording *rec)
{
	return rec->is_dir ? pl_dirname(rec->file.path) : strdup(rec->file.path);
}

static char *name_with_recording(void)
{
	time_t now = time(NULL);
	struct utsname host;
	struct tm local;
	char date[32];

	uname(&host);
	strftime(date, sizeof(date), "%Y%m%d-%H%M%S", localtime_r(&now, &local));
	return pl_format(ALL_PREFIX "-%s-%s" SUFFIX, host.nodename, date);
}

static int pack_cache(struct archiver *self, const char *output)
{
	const char *const argv[] = {
		"tar", "-cjf", "-", "--sort=name", "-C", self->cache, ".", NULL,
	};

	return write_tar(output, argv, self->rec->file.stat.st_mode, self->diag);
}

/* The recording, and beside it the archive of its files. */
static int pack_with_recording(struct archiver *self, const char *recording, const char *output)
{
	char *symbols __autofree = pl_format("%s/" SYMBOLS, self->folder);
	char *real __autofree = realpath(recording, NULL);
	char *parent __autofree = real ? pl_dirname(real) : NULL;
	const char *const argv[] = {
		"tar", "-cjf", "-", "-C", self->folder, SYMBOLS, "-C", parent, "--",
		real ? pl_basename(real) : NULL, NULL,
	};
	int err;

	if (!real)
		return pl_fail_errno(self->diag, recording, "open");
	err = symbols && parent ? pack_cache(self, symbols) : -ENOMEM;
	return err ?: write_tar(output, argv, self->rec->file.stat.st_mode, self->diag);
}

static int pack(struct archiver *self, bool with_recording)
{
	char *recording __autofree = recording_path(self->rec);
	char *output __autofree = NULL;
	int err;

	if (recording)
		output = with_recording ? name_with_recording() : pl_format("%s" SUFFIX, recording);
	if (!output)
		return -ENOMEM;
	if (with_recording)
		err = pack_with_recording(self, recording, output);
	else
		err = pack_cache(self, output);
	if (!err)
		pl_note(self->diag,
			"wrote %zu file%s to %s; on the other machine, run: perf-lite archive --unpack %s",
			self->nr_files, pl_plural(self->nr_files), output, pl_basename(output));
	return err;
}

int pl_archive(struct pl_recording *rec, bool with_recording, struct pl_diag *diag)
{
	struct archiver self = {
		.rec = rec,
		.diag = diag,
		.seen = { .key_size = sizeof(void *), .entry_size = sizeof(void *) },
	};
	int err = load(&self);

	err = err ?: make_folder(&self);
	err = err ?: fill_cache(&self);
	err = err ?: judge(&self);
	err = err ?: pack(&self, with_recording);
	if (self.folder)
		nftw(self.folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
	free(self.folder);
	free(self.cache);
	pl_table_free(&self.seen);
	pl_map_dsos_free(self.dsos);
	pl_timeline_free(&self.timeline);
	pl_attachment_free(self.attachment);
	return err;
}

/* tar gets the archive as its input, since it would take a name with a colon for another host's. */
static int extract(const char *path, const char *folder, const char *if_there, struct pl_diag *diag)
{
	const char *const argv[] = {
		"tar", "-xjf", "-", "--no-same-owner", "--no-same-permissions", if_there,
		"-C", folder, NULL,
	};
	PL_SCOPED_FILE(file);
	int err = pl_file_open(&file, path, diag);

	err = err ?: pl_make_dirs(folder, diag);
	return err ?: run_tar(argv, file.fd, STDIN_FILENO, diag);
}

static int unpack_file(const char *path, struct pl_diag *diag)
{
	char cache[PATH_MAX];
	int err = 0;

	if (!pl_build_id_cache_dir(NULL, cache))
		return pl_fail_refused(diag,
				       "there is no build-id cache to unpack into; set HOME, or give --buildid-dir before the command");
	if (pl_starts_with(pl_basename(path), ALL_PREFIX)) {
		err = extract(path, ".", "--keep-old-files", diag);
		path = SYMBOLS;
	}
	/* What the cache has under a build id is that build already. */
	err = err ?: extract(path, cache, "--skip-old-files", diag);
	if (!err)
		pl_note(diag, "unpacked %s into %s", path, cache);
	return err;
}

int pl_archive_unpack(const char *path, struct pl_diag *diag)
{
	glob_t found = {};
	int err;

	if (path)
		return unpack_file(path, diag);
	if (glob("perf*" SUFFIX, 0, NULL, &found) == GLOB_NOSPACE)
		err = -ENOMEM;
	else if (found.gl_pathc == 1)
		err = unpack_file(found.gl_pathv[0], diag);
	else
		err = pl_fail_refused(diag,
				      "the current folder has %zu files named perf*" SUFFIX "; name the archive to unpack",
				      found.gl_pathc);
	globfree(&found);
	return err;
}
