// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/record/synthesize.h"

s32 pl_pid_of_thread(s32 tid)
{
	static const char field[] = "\nTgid:";
	PL_SCOPED_BUFFER(text);
	const char *status = pl_sysfs_read(&text, "/proc/%d/status", tid);
	const char *line = status ? strstr(status, field) : NULL;

	return line ? strtol(line + strlen(field), NULL, 10) : 0;
}

static int add_thread(struct pl_id_list *threads, s32 tid)
{
	pl_vec_for_each(known, threads) {
		if (*known == tid)
			return 0;
	}
	return pl_vec_push(threads, tid);
}

int pl_list_threads(const struct pl_record_options *options, struct pl_id_list *threads,
		    struct pl_diag *diag)
{
	PL_SCOPED_VEC(struct pl_keyed, by_pid);
	PL_SCOPED_LISTING(names);
	int err = 0;

	pl_vec_for_each(pid, &options->pids) {
		err = err ?: pl_sysfs_list(&names, "[0-9]*", "/proc/%d/task", *pid);
		if (!err && !names.nr)
			return pl_fail_refused(diag, "there is no process %d", *pid);
		pl_vec_for_each(name, &names)
			err = err ?: add_thread(threads, strtol(*name, NULL, 10));
	}
	pl_vec_for_each(tid, &options->tids) {
		struct pl_keyed entry = { .key = pl_pid_of_thread(*tid), .value = *tid };

		if (!err && !entry.key)
			return pl_fail_refused(diag, "there is no thread %d", *tid);
		err = err ?: pl_vec_push(&by_pid, entry);
	}
	err = err ?: pl_sort_keyed(by_pid.at, by_pid.nr);
	pl_vec_for_each(entry, &by_pid)
		err = err ?: add_thread(threads, entry->value);
	return err;
}

int pl_batch_add(struct pl_batch *batch, const struct pl_event *event, struct pl_body *body)
{
	struct pl_keyed entry = { .key = body->id.time, .value = batch->bytes.size };
	int err;

	body->id.identifier = event->ids.nr ? pl_word(&event->ids, 0) : 0;
	body->id.id = body->id.identifier;
	err = pl_body_encode(&batch->bytes, &event->attr, body);
	return err ?: pl_vec_push(&batch->order, entry);
}

static int add_kernel_mapping(struct pl_batch *batch, const struct pl_event *tracker,
			      const char *name, u64 start, u64 size, u64 pgoff)
{
	PL_SCOPED_BUFFER(padded);
	struct pl_body body = {
		.type = PERF_RECORD_MMAP,
		.misc = PERF_RECORD_MISC_KERNEL,
		.mmap = {
			.pid = -1,
			.start = start,
			.len = size,
			.pgoff = pgoff,
			.name = pl_record_pad_name(&padded, name),
		},
	};

	return pl_buffer_status(&padded) ?: pl_batch_add(batch, tracker, &body);
}

/* The address of _text, which comes early in the list; 0 if addresses are hidden from us. */
static u64 find_kernel_start(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	char *line __autofree = NULL;
	size_t capacity = 0;
	u64 start = 0;

	if (!symbols)
		return 0;
	while (getline(&line, &capacity, symbols) > 0) {
		if (pl_ends_with(line, " _text\n")) {
			start = strtoull(line, NULL, 16);
			break;
		}
	}
	fclose(symbols);
	return start;
}

int pl_synthesize_kernel(struct pl_batch *batch, const struct pl_event *tracker)
{
	u64 start = find_kernel_start(), end = UINT64_MAX;
	PL_SCOPED_BUFFER(text);
	char *modules = pl_sysfs_read(&text, "/proc/modules");
	int err = 0;

	/* A line is: name, size, users, what depends on it, state, address. */
	while (!err && modules) {
		char name[68] = "[";
		u64 size, address;

		if (sscanf(strsep(&modules, "\n"), "%64s %" SCNu64 " %*s %*s %*s %" SCNx64,
			   name + 1, &size, &address) != 3 || !address)
			continue;
		name[strlen(name)] = ']';
		if (address > start)
			end = min(end, address);
		err = add_kernel_mapping(batch, tracker, name, address, size, 0);
	}
	/* Without addresses, the kernel is at least known to have the upper half. */
	if (!start)
		return err ?: add_kernel_mapping(batch, tracker, PL_KERNEL_NAME "_text",
						 BIT_ULL(63), BIT_ULL(63) - 1, 0);
	return err ?: add_kernel_mapping(batch, tracker, PL_KERNEL_NAME "_text", start,
					 end - start, start);
}

/*
 * /proc gives a path in another mount namespace from the top of that namespace, which we cannot
 * reach if the process is in a chroot. Sets @root to the part that must then go, or else to "".
 */
static void find_foreign_root(s32 tid, char root[PATH_MAX])
{
	struct stat ours, theirs;
	char link[64];
	ssize_t size = 0;

	snprintf(link, sizeof(link), "/proc/%d/ns/mnt", tid);
	if (!stat("/proc/self/ns/mnt", &ours) && !stat(link, &theirs) &&
	    !pl_is_same_file(&ours, &theirs)) {
		snprintf(link, sizeof(link), "/proc/%d/root", tid);
		size = readlink(link, root, PATH_MAX - 1);
	}
	root[size > 1 ? size : 0] = '\0';
}

static const char *without_root(const char *path, const char *root)
{
	size_t size = strlen(root);

	return !strncmp(path, root, size) && path[size] == '/' ? path + size : path;
}

/* @line is one of /proc/PID/maps. */
static int add_user_mapping(struct pl_batch *batch, const struct pl_event *tracker, s32 pid,
			    const char *line, const char *root)
{
	struct pl_body body = {
		.type = PERF_RECORD_MMAP2,
		.misc = PERF_RECORD_MISC_USER,
		.mmap = { .pid = pid, .tid = pid },
		.id = { .pid = pid, .tid = pid },
	};
	struct pl_mmap *mmap = &body.mmap;
	PL_SCOPED_BUFFER(padded);
	const char *name;
	char access[5];
	int name_at;
	u64 end;

	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
		   &mmap->start, &end, access, &mmap->pgoff, &mmap->maj, &mmap->min, &mmap->ino,
		   &name_at) != 7)
		return 0;
	mmap->len = end - mmap->start;
	mmap->prot |= strchr(access, 'r') ? PERF_PROT_READ : 0;
	mmap->prot |= strchr(access, 'w') ? PERF_PROT_WRITE : 0;
	mmap->prot |= strchr(access, 'x') ? PERF_PROT_EXEC : 0;
	mmap->flags = strchr(access, 's') ? PERF_MAP_SHARED : PERF_MAP_PRIVATE;
	if (!(mmap->prot & PERF_PROT_EXEC)) {
		if (!pl_attr_has(&tracker->attr, PL_ATTR_MMAP_DATA))
			return 0;
		body.misc |= PERF_RECORD_MISC_MMAP_DATA;
	}
	name = line[name_at] ? without_root(line + name_at, root) : "//anon";
	mmap->name = pl_record_pad_name(&padded, name);
	return pl_buffer_status(&padded) ?: pl_batch_add(batch, tracker, &body);
}

static int add_name(struct pl_batch *batch, const struct pl_event *tracker, s32 pid, s32 tid,
		    u64 time)
{
	struct pl_body body = {
		.type = PERF_RECORD_COMM,
		.comm = { .pid = pid, .tid = tid },
		.id = { .pid = pid, .tid = tid, .time = time },
	};
	PL_SCOPED_BUFFER(padded);
	PL_SCOPED_BUFFER(text);
	const char *name = pl_sysfs_line(&text, "/proc/%d/task/%d/comm", pid, tid);

	if (!name)
		return pl_buffer_status(&text);
	body.comm.name = pl_record_pad_name(&padded, name);
	return pl_buffer_status(&padded) ?: pl_batch_add(batch, tracker, &body);
}

/* The mappings are read through @tid, since a leader that has ended shows none. */
static int add_process(struct pl_batch *batch, const struct pl_event *tracker, s32 pid, s32 tid)
{
	PL_SCOPED_BUFFER(text);
	char *lines = pl_sysfs_read(&text, "/proc/%d/maps", tid);
	int err = pl_buffer_status(&text);
	char root[PATH_MAX];

	find_foreign_root(tid, root);
	while (!err && lines)
		err = add_user_mapping(batch, tracker, pid, strsep(&lines, "\n"), root);
	return err;
}

int pl_synthesize_threads(struct pl_batch *batch, const struct pl_event *tracker,
			  const struct pl_id_list *threads)
{
	s32 mapped = 0;
	int err = 0;

	for (size_t i = 0; !err && i < threads->nr; i++) {
		s32 tid = threads->at[i];
		s32 pid = pl_pid_of_thread(tid);
		size_t nr_before;

		if (!pid)
			continue;
		if (pid != mapped && pid != tid)
			err = add_name(batch, tracker, pid, pid, 0);
		err = err ?: add_name(batch, tracker, pid, tid, 0);
		nr_before = batch->order.nr;
		if (!err && pid != mapped)
			err = add_process(batch, tracker, pid, tid);
		if (batch->order.nr > nr_before)
			mapped = pid;
	}
	return err;
}

static bool is_asleep(s32 tid)
{
	PL_SCOPED_BUFFER(text);
	const char *status = pl_sysfs_read(&text, "/proc/%d/status", tid);

	return status && (strstr(status, "\nState:\tS") || strstr(status, "\nState:\tD"));
}

int pl_synthesize_waits(struct pl_batch *batch, const struct pl_event *tracker,
			const struct pl_id_list *threads, u64 time)
{
	int err = 0;

	pl_vec_for_each(tid, threads) {
		struct pl_body body = {
			.type = PERF_RECORD_SWITCH,
			.misc = PERF_RECORD_MISC_SWITCH_OUT,
			.id = { .pid = pl_pid_of_thread(*tid), .tid = *tid, .time = time },
		};

		if (!err && is_asleep(*tid))
			err = pl_batch_add(batch, tracker, &body);
	}
	return err;
}

int pl_synthesize_end(struct pl_batch *batch, const struct pl_event *tracker,
		      const struct pl_id_list *threads, u64 time)
{
	pl_vec_for_each(tid, threads) {
		s32 pid = pl_pid_of_thread(*tid);

		if (pid)
			return add_name(batch, tracker, pid, *tid, time);
	}
	return 0;
}
