// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <fnmatch.h>
#include <time.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/base/table.h"
#include "util/base/text.h"
#include "util/record/leftovers.h"
#include "util/record/sysfs.h"

#define SIGNATURE_RANGE 4096

/* A process that runs a runtime. */
struct writer {
	s32 pid;
	const struct pl_runtime *runtime;
	u32 users_files;	/* a bit for each of the runtime's files that the user asked for */
	size_t previous;	/* the same process's writer for another runtime, plus one */
	const char *dump;	/* the path by which it announced one; or NULL */
	u64 dump_inode;
	const char *old_file;	/* the runtime's, if that is too old to name functions; or NULL */
	u64 nr_samples;
};

struct process {
	s32 pid;
	u32 writer;		/* its latest, plus one */
};

struct pl_leftovers {
	const struct pl_environment *environment;
	const char *const *command;
	struct timespec start;
	PL_VEC(struct writer) writers;
	PL_VEC(const struct pl_runtime *) seen;
	struct pl_table processes;
	struct pl_pool paths;
};

struct pl_leftovers *pl_leftovers_new(const struct pl_environment *environment,
				      const char *const *command)
{
	struct pl_leftovers *self = calloc(1, sizeof(*self));

	if (!self)
		return NULL;
	self->environment = environment;
	self->command = command;
	self->processes = PL_TABLE(struct process, pid);
	/* Files get their times from this clock. */
	clock_gettime(CLOCK_REALTIME_COARSE, &self->start);
	return self;
}

void pl_leftovers_free(struct pl_leftovers *self)
{
	if (!self)
		return;
	pl_vec_free(&self->writers);
	pl_vec_free(&self->seen);
	pl_table_free(&self->processes);
	pl_pool_free(&self->paths);
	free(self);
}

/* All that the user has told process @pid, as far as it can still be seen, in one text. */
static void put_users_words(const struct pl_leftovers *self, s32 pid, struct pl_buffer *out)
{
	PL_SCOPED_BUFFER(text);
	const char *word = pl_sysfs_read(&text, "/proc/%d/cmdline", pid);

	for (; word && word < (char *)text.data + text.size; word += strlen(word) + 1)
		pl_printf(out, " %s", word);
	word = pl_sysfs_read(&text, "/proc/%d/environ", pid);
	for (; word && word < (char *)text.data + text.size; word += strlen(word) + 1) {
		pl_putc(out, ' ');
		pl_environment_put_users_part(self->environment, word, out);
	}
	for (const char *const *argument = self->command; *argument; argument++)
		pl_printf(out, " %s", *argument);
	for (char **entry = environ; *entry; entry++)
		pl_printf(out, " %s", *entry);
}

static int add_writer(struct pl_leftovers *self, struct process *process, struct writer writer)
{
	writer.pid = process->pid;
	writer.previous = process->writer;
	process->writer = self->writers.nr + 1;
	return pl_vec_push(&self->writers, writer);
}

#define for_each_writer_of(writer, self, first)						\
	for (size_t __next = (first); __next && (writer = &(self)->writers.at[__next - 1],	\
						 __next = writer->previous, true);)

static int note_runtime(struct pl_leftovers *self, struct process *process,
			const struct pl_runtime *runtime, const char *path)
{
	struct writer added = {
		.runtime = runtime,
		.old_file = pl_runtime_is_too_old(runtime, path) ? pl_basename(path) : NULL,
	};
	const struct writer *writer;
	PL_SCOPED_BUFFER(words);

	for_each_writer_of(writer, self, process->writer) {
		if (writer->runtime == runtime)
			return 0;
	}
	if (!pl_leftovers_saw(self, runtime) && pl_vec_push(&self->seen, runtime))
		return -ENOMEM;
	put_users_words(self, process->pid, &words);
	for (u32 i = 0; runtime->outputs && runtime->outputs[i].name; i++) {
		for (const char *const *flag = runtime->outputs[i].flags; flag && *flag; flag++) {
			if (strstr(pl_buffer_string(&words), *flag))
				added.users_files |= 1U << i;
		}
	}
	return pl_buffer_status(&words) ?: add_writer(self, process, added);
}

static int note_mapping(struct pl_leftovers *self, const struct pl_mmap *mmap)
{
	const char *path = pl_pool_string(&self->paths, mmap->name.data, mmap->name.size);
	struct process *process = pl_table_add(&self->processes, &mmap->pid);
	const struct pl_runtime *runtime;
	struct writer *writer;

	if (!path || !process)
		return -ENOMEM;
	runtime = pl_runtime_of_file(path);
	if (runtime)
		return note_runtime(self, process, runtime, path);
	if (!pl_starts_with(pl_basename(path), "jit-"))
		return 0;
	for_each_writer_of(writer, self, process->writer) {
		writer->dump = path;
		writer->dump_inode = mmap->ino;
	}
	return 0;
}

/* A fork runs its parent's runtimes, and may write files under its own pid. */
static int note_fork(struct pl_leftovers *self, const struct pl_task *task)
{
	const struct process *parent = pl_table_find(&self->processes, &task->ppid);
	size_t first = parent ? parent->writer : 0;
	struct process *child = pl_table_add(&self->processes, &task->pid);
	const struct writer *writer;

	if (!child)
		return -ENOMEM;
	child->writer = 0;
	for_each_writer_of(writer, self, first) {
		struct writer heir = {
			.runtime = writer->runtime,
			.users_files = writer->users_files,
			.old_file = writer->old_file,
		};

		if (add_writer(self, child, heir))
			return -ENOMEM;
	}
	return 0;
}

int pl_leftovers_note(struct pl_leftovers *self, const struct pl_body *body)
{
	struct process *process;

	if (body->type == PERF_RECORD_MMAP2 && (body->mmap.prot & PERF_PROT_EXEC))
		return note_mapping(self, &body->mmap);
	if (body->type == PERF_RECORD_FORK && body->task.pid != body->task.ppid)
		return note_fork(self, &body->task);
	if (body->type == PERF_RECORD_COMM && (body->misc & PERF_RECORD_MISC_COMM_EXEC)) {
		process = pl_table_find(&self->processes, &body->comm.pid);
		if (process)
			process->writer = 0;
	}
	return 0;
}

void pl_leftovers_count_sample(struct pl_leftovers *self, s32 pid)
{
	const struct process *process = pl_table_find(&self->processes, &pid);

	if (process && process->writer)
		self->writers.at[process->writer - 1].nr_samples++;
}

struct pl_runtime_use pl_leftovers_use(const struct pl_leftovers *self,
				       const struct pl_runtime *runtime)
{
	struct pl_runtime_use use = {};

	pl_vec_for_each(writer, &self->writers) {
		if (writer->runtime != runtime)
			continue;
		use.nr_samples += writer->nr_samples;
		if (writer->old_file && writer->nr_samples) {
			use.nr_samples_too_old += writer->nr_samples;
			use.old_file = writer->old_file;
		}
	}
	return use;
}

bool pl_leftovers_saw(const struct pl_leftovers *self, const struct pl_runtime *runtime)
{
	pl_vec_for_each(seen, &self->seen) {
		if (*seen == runtime)
			return true;
	}
	return false;
}

/* Where a file system keeps no time of birth, the last change must do. */
static bool is_new(const struct pl_leftovers *self, const char *path, mode_t type, u64 inode)
{
	const struct statx_timestamp *made;
	struct statx info;

	if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, &info) ||
	    (info.stx_mode & S_IFMT) != type || (inode && info.stx_ino != inode))
		return false;
	made = info.stx_mask & STATX_BTIME ? &info.stx_btime : &info.stx_mtime;
	if (made->tv_sec != self->start.tv_sec)
		return made->tv_sec > self->start.tv_sec;
	return made->tv_nsec >= self->start.tv_nsec;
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
	return !size || (size > 0 && memmem(start, size, signature, strlen(signature)));
}

static bool remove_file(const struct pl_leftovers *self, const struct pl_runtime_output *output,
			const char *path, u64 inode, struct pl_diag *diag)
{
	if (!is_new(self, path, S_IFREG, inode) ||
	    (output->signature && !has_signature(path, output->signature)) || unlink(path))
		return false;
	if (diag->verbose)
		pl_note(diag, "removed %s", path);
	return true;
}

static int remove_dump(const struct pl_leftovers *self, const struct writer *writer,
		       const struct pl_runtime_output *output, const char *pattern,
		       struct pl_diag *diag)
{
	char *folder __autofree = NULL;

	if (!writer->dump || fnmatch(pattern, pl_basename(writer->dump), 0) ||
	    !remove_file(self, output, writer->dump, writer->dump_inode, diag))
		return 0;
	folder = strdup(writer->dump);
	if (!folder)
		return -ENOMEM;
	/* rmdir() leaves a folder that still holds anything. */
	for (unsigned int i = 0; i < output->nr_own_folders && strrchr(folder, '/'); i++) {
		*strrchr(folder, '/') = 0;
		if (is_new(self, folder, S_IFDIR, 0))
			rmdir(folder);
	}
	return 0;
}

static int remove_beside_dump(const struct pl_leftovers *self, const struct writer *writer,
			      const struct pl_runtime_output *output, const char *pattern,
			      struct pl_diag *diag)
{
	char *folder __autofree = writer->dump ? pl_dirname(writer->dump) : NULL;
	PL_SCOPED_LISTING(names);
	PL_SCOPED_BUFFER(path);
	int err = folder ? pl_sysfs_list(&names, pattern, "%s", folder) : 0;

	pl_vec_for_each(name, &names) {
		path.size = 0;
		pl_printf(&path, "%s/%s", folder, *name);
		remove_file(self, output, pl_buffer_string(&path), 0, diag);
	}
	return err;
}

static int remove_output(const struct pl_leftovers *self, const struct writer *writer,
			 const struct pl_runtime_output *output, struct pl_diag *diag)
{
	const char *pid = strstr(output->name, "PID");
	char *pattern __autofree = pl_format("%.*s%d%s", (int)(pid - output->name), output->name,
					     writer->pid, pid + strlen("PID"));

	if (!pattern)
		return -ENOMEM;
	if (output->kind == PL_OUTPUT_DUMP)
		return remove_dump(self, writer, output, pattern, diag);
	if (*pattern != '/')
		return remove_beside_dump(self, writer, output, pattern, diag);
	remove_file(self, output, pattern, 0, diag);
	return 0;
}

int pl_leftovers_remove(struct pl_leftovers *self, bool keep_names, struct pl_diag *diag)
{
	int err = 0;

	pl_vec_for_each(writer, &self->writers) {
		const struct pl_runtime_output *outputs = writer->runtime->outputs;

		if (!outputs || !pl_environment_turned_on(self->environment, writer->runtime))
			continue;
		for (u32 i = 0; !err && outputs[i].name; i++) {
			if (!(writer->users_files & 1U << i) &&
			    (!keep_names || outputs[i].kind == PL_OUTPUT_LOG))
				err = remove_output(self, writer, &outputs[i], diag);
		}
	}
	return err;
}
