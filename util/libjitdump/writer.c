// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The handle: its lock, its life across fork(), and the calls that write. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "util/libjitdump/file.h"
#include "util/libjitdump/inlines.h"
#include "util/libjitdump/records.h"
#include "util/libjitdump/wire.h"
#include "util/libjitdump/writer.h"

/*
 * This lies in a page that the kernel zeroes for a forked child. The child thus finds the mutex
 * free, whichever thread held it, and sees that the file is not its own.
 */
struct per_process {
	pthread_mutex_t mutex;
	int cancel_state;
	bool owns_file;
	clockid_t caller;	/* the last thread to write, known by its CPU clock */
	uint32_t caller_tid;
};

struct jitdump {
	struct per_process *process;
	char *directory;
	struct jitdump_file file;
};

/* A thread that was cancelled in write() would take the mutex with it. */
static void lock(struct jitdump *dump)
{
	int state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	pthread_mutex_lock(&dump->process->mutex);
	dump->process->cancel_state = state;
}

static void unlock(struct jitdump *dump)
{
	int state = dump->process->cancel_state;

	pthread_mutex_unlock(&dump->process->mutex);
	pthread_setcancelstate(state, &state);
}

/* gettid() is a system call, and would cost a quarter of the write that follows. */
static uint32_t caller_tid(struct per_process *process)
{
	clockid_t caller = 0;

	if (pthread_getcpuclockid(pthread_self(), &caller) || caller != process->caller) {
		process->caller = caller;
		process->caller_tid = gettid();
	}
	return process->caller_tid;
}

static int own_file(struct jitdump *dump)
{
	int err;

	if (dump->process->owns_file)
		return 0;
	jitdump__file_abandon(&dump->file);
	err = jitdump__file_open(&dump->file, dump->directory);
	dump->process->owns_file = !err;
	return err;
}

static int set_up(struct jitdump *dump, const char *directory)
{
	void *page;
	int err;

	/* The path is made absolute, as a child may change directory before it needs a dump. */
	dump->directory = realpath(directory && directory[0] ? directory : ".", NULL);
	if (!dump->directory)
		return -errno;
	page = mmap(NULL, sizeof(*dump->process), PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED)
		return -errno;
	dump->process = page;
	if (madvise(page, sizeof(*dump->process), MADV_WIPEONFORK))
		return -errno;
	lock(dump);
	err = own_file(dump);
	unlock(dump);
	return err;
}

int jitdump_open(struct jitdump **dump, const char *directory, unsigned int flags)
{
	struct jitdump *opened;
	int err;

	if (!dump)
		return -EINVAL;
	*dump = NULL;
	if (flags & ~(JITDUMP_ARCH_CLOCK | JITDUMP_UNMAP_ON_CLOSE))
		return -EINVAL;
	opened = calloc(1, sizeof(*opened));
	if (!opened)
		return -ENOMEM;
	opened->file.fd = -1;
	opened->file.arch_clock = flags & JITDUMP_ARCH_CLOCK;
	opened->file.unmap_on_close = flags & JITDUMP_UNMAP_ON_CLOSE;
	err = set_up(opened, directory ?: secure_getenv("JITDUMPDIR"));
	if (err)
		jitdump_close(opened);
	else
		*dump = opened;
	return err;
}

int jitdump_close(struct jitdump *dump)
{
	int err = 0;

	if (!dump)
		return 0;
	if (dump->process) {
		lock(dump);
		if (dump->process->owns_file)
			err = jitdump__file_close(&dump->file);
		else
			jitdump__file_abandon(&dump->file);
		unlock(dump);
		munmap(dump->process, sizeof(*dump->process));
	}
	free(dump->directory);
	free(dump);
	return err;
}

/* Records lie at any alignment. */
#define SET_FIELD(record, type, field, value) \
	memcpy((record) + offsetof(type, field), &(value), sizeof(value))

static int stamp_and_append(struct jitdump_file *file, struct jitdump_out *out, uint32_t tid)
{
	uint64_t now = jitdump__file_time(file), index = file->last_index;
	struct jitdump_wire_prefix prefix;
	int err;

	for (uint8_t *at = out->data; at < out->data + out->size; at += prefix.total_size) {
		memcpy(&prefix, at, sizeof(prefix));
		SET_FIELD(at, struct jitdump_wire_prefix, timestamp, now);
		if (prefix.id != JITDUMP_LOAD)
			continue;
		index++;
		SET_FIELD(at, struct jitdump_wire_load, pid, file->pid);
		SET_FIELD(at, struct jitdump_wire_load, tid, tid);
		SET_FIELD(at, struct jitdump_wire_load, code_index, index);
	}
	err = jitdump__file_append(file, out->data, out->size);
	if (!err)
		file->last_index = index;
	return err;
}

int jitdump__write_functions(struct jitdump *dump, struct jitdump_out *out,
			     struct jitdump_loaded *last)
{
	int err;

	if (out->err)
		return out->err;
	lock(dump);
	err = own_file(dump);
	err = err ?: stamp_and_append(&dump->file, out, caller_tid(dump->process));
	last->index = dump->file.last_index;
	last->pid = dump->file.pid;
	unlock(dump);
	return err;
}

static bool unwind_is_valid(const struct jitdump_function *function)
{
	/* Without a header, perf would use the tables for the following functions too. */
	if (function->unwind_size)
		return function->unwind && function->unwind_header_size &&
		       function->unwind_header_size <= function->unwind_size;
	return !function->unwind_header_size;
}

static bool can_load(const struct jitdump_function *function)
{
	return jitdump__function_is_valid(function) && unwind_is_valid(function) && function->code;
}

static void put_with_code(struct jitdump_out *out, const struct jitdump_function *function)
{
	uintptr_t behind_code = (uintptr_t)function->code + JITDUMP_UNWIND_OFFSET(function->size);

	jitdump__put_function(out, function, (uintptr_t)function->unwind == behind_code);
	out_bytes(out, function->code, function->size);
}

int jitdump_load_inlined(struct jitdump *dump, const struct jitdump_function *function,
			 const struct jitdump_inlines *inlines, struct jitdump_loaded *loaded)
{
	struct jitdump_loaded result;
	JITDUMP_SCOPED_OUT(out, 2048);
	int err;

	if (!dump || !can_load(function))
		return -EINVAL;
	if (inlines) {
		err = jitdump__put_inlines(&out, function, inlines);
		if (err)
			return err;
	}
	put_with_code(&out, function);

	result.address = function_address(function);
	result.size = function->size;
	err = jitdump__write_functions(dump, &out, &result);
	if (!err && loaded)
		*loaded = result;
	return err;
}

int jitdump_load(struct jitdump *dump, const struct jitdump_function *function,
		 struct jitdump_loaded *loaded)
{
	return jitdump_load_inlined(dump, function, NULL, loaded);
}

int jitdump_load_many(struct jitdump *dump, const struct jitdump_function *functions, size_t nr)
{
	JITDUMP_SCOPED_OUT(out, 2048);
	struct jitdump_loaded last;

	if (!dump || (nr && !functions))
		return -EINVAL;
	for (size_t i = 0; i < nr; i++) {
		if (!can_load(&functions[i]))
			return -EINVAL;
		put_with_code(&out, &functions[i]);
	}
	return nr ? jitdump__write_functions(dump, &out, &last) : 0;
}

static int append_move(const struct jitdump_file *file, const struct jitdump_loaded *loaded,
		       uint64_t new_address)
{
	const struct jitdump_wire_move record = {
		.prefix.id = JITDUMP_MOVE,
		.prefix.total_size = sizeof(record),
		.prefix.timestamp = jitdump__file_time(file),
		.pid = file->pid,
		.tid = gettid(),
		.vma = new_address,
		.old_code_addr = loaded->address,
		.new_code_addr = new_address,
		.code_size = loaded->size,
		.code_index = loaded->index,
	};

	/* A move can only refer to a load in the same dump, and not to the parent's. */
	if (loaded->pid != file->pid)
		return -ENOENT;
	return jitdump__file_append(file, &record, sizeof(record));
}

int jitdump_move(struct jitdump *dump, struct jitdump_loaded *loaded, uint64_t new_address)
{
	int err;

	if (!dump || !loaded || loaded->size > UINT64_MAX - new_address)
		return -EINVAL;
	lock(dump);
	err = own_file(dump);
	err = err ?: append_move(&dump->file, loaded, new_address);
	if (!err)
		loaded->address = new_address;
	unlock(dump);
	return err;
}
