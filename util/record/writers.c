// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/record/sysfs.h"
#include "util/record/writers.h"

struct process {
	s32 pid;
	u32 writer;		/* its latest, plus one */
};

void pl_writers_init(struct pl_writers *self, const struct pl_environment *environment,
		     const char *const *command)
{
	*self = (struct pl_writers){
		.environment = environment,
		.command = command,
		.processes = PL_TABLE(struct process, pid),
	};
	clock_gettime(CLOCK_REALTIME_COARSE, &self->start);
}

void pl_writers_free(struct pl_writers *self)
{
	pl_vec_free(&self->list);
	pl_vec_free(&self->seen);
	pl_table_free(&self->processes);
	pl_pool_free(&self->paths);
}

/*
 * All that the user has told process @pid, as far as it can still be seen, in one text. Each '_'
 * becomes a '-', as V8 takes either.
 */
static void put_users_words(const struct pl_writers *self, s32 pid, struct pl_buffer *out)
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
	pl_putc(out, ' ');
	for (size_t i = 0; i < out->size; i++) {
		if (out->data[i] == '_')
			out->data[i] = '-';
	}
}

static int add_writer(struct pl_writers *self, struct process *process, struct pl_writer writer)
{
	writer.pid = process->pid;
	writer.previous = process->writer;
	process->writer = self->list.nr + 1;
	return pl_vec_push(&self->list, writer);
}

#define for_each_writer_of(writer, self, first)						\
	for (size_t __next = (first); __next && (writer = &(self)->list.at[__next - 1],	\
						 __next = writer->previous, true);)

static int note_runtime(struct pl_writers *self, struct process *process,
			const struct pl_runtime *runtime, const char *path)
{
	struct pl_writer added = {
		.runtime = runtime,
		.old_file = pl_runtime_is_too_old(runtime, path) ? pl_basename(path) : NULL,
	};
	const struct pl_writer *writer;
	PL_SCOPED_BUFFER(words);

	for_each_writer_of(writer, self, process->writer) {
		if (writer->runtime == runtime)
			return 0;
	}
	if (!pl_writers_saw(self, runtime) && pl_vec_push(&self->seen, runtime))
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

static int note_mapping(struct pl_writers *self, const struct pl_mmap *mmap)
{
	const char *path = pl_pool_string(&self->paths, mmap->name.data, mmap->name.size);
	struct process *process = pl_table_add(&self->processes, &mmap->pid);
	const struct pl_runtime *runtime;
	struct pl_writer *writer;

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
static int note_fork(struct pl_writers *self, const struct pl_task *task)
{
	const struct process *parent = pl_table_find(&self->processes, &task->ppid);
	size_t first = parent ? parent->writer : 0;
	struct process *child = pl_table_add(&self->processes, &task->pid);
	const struct pl_writer *writer;

	if (!child)
		return -ENOMEM;
	child->writer = 0;
	for_each_writer_of(writer, self, first) {
		struct pl_writer heir = {
			.runtime = writer->runtime,
			.users_files = writer->users_files,
			.old_file = writer->old_file,
		};

		if (add_writer(self, child, heir))
			return -ENOMEM;
	}
	return 0;
}

int pl_writers_note(struct pl_writers *self, const struct pl_body *body)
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

void pl_writers_count_sample(struct pl_writers *self, s32 pid)
{
	const struct process *process = pl_table_find(&self->processes, &pid);

	if (process && process->writer)
		self->list.at[process->writer - 1].nr_samples++;
}

struct pl_runtime_use pl_writers_use(const struct pl_writers *self,
				     const struct pl_runtime *runtime)
{
	struct pl_runtime_use use = {};

	pl_vec_for_each(writer, &self->list) {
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

bool pl_writers_saw(const struct pl_writers *self, const struct pl_runtime *runtime)
{
	pl_vec_for_each(seen, &self->seen) {
		if (*seen == runtime)
			return true;
	}
	return false;
}
