// SPDX-License-Identifier: GPL-2.0-only
/* Opening a dump or a map. */
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/jitdump/follow.h"
#include "util/jitdump/internal.h"

/* So many line tables, spread over the dump, decide whether its addresses are biased. */
#define BIAS_VOTERS 128

static int fill_source(struct pl_jit_source *source, const char *path, struct pl_diag *diag)
{
	PL_SCOPED_FILE(file);
	u8 start[4] = {};
	int err;

	source->path = strdup(path);
	source->cache = pl_jit_cache_new();
	if (!source->path || !source->cache)
		return -ENOMEM;
	err = pl_file_open(&file, path, diag);
	err = err ?: pl_file_read(&file, start, min(file.size, sizeof(start)), 0, diag);
	if (err)
		return err;
	source->stat = file.stat;
	source->is_map = !pl_is_jitdump(start) && !pl_ends_with(path, ".dump");
	if (source->is_map)
		return pl_jit_source_index_map(source, &file, diag);
	return pl_jit_source_index_dump(source, diag);
}

static int new_source(struct pl_jit_source **result, const char *path, struct pl_diag *diag)
{
	struct pl_jit_source *source = calloc(1, sizeof(*source));
	int err = source ? fill_source(source, path, diag) : -ENOMEM;

	if (err)
		pl_jit_source_free(source);
	*result = err ? NULL : source;
	return err;
}

int pl_jit_source_open(struct pl_jit_source **result, const char *path, struct pl_diag *diag)
{
	int err = new_source(result, path, diag);

	if (!err)
		pl_jit_source_stop_indexing(*result);
	return err;
}

/* A stream may have any number of processes, so half of the descriptors are left for others. */
static void hold_file(struct pl_jit_source *source)
{
	struct rlimit files;
	struct stat info;

	source->held_fd = open(source->path, O_PATH | O_CLOEXEC);
	if (source->held_fd < 0)
		return;
	snprintf(source->held_path, sizeof(source->held_path), "/proc/self/fd/%d", source->held_fd);
	if (getrlimit(RLIMIT_NOFILE, &files) || (rlim_t)source->held_fd >= files.rlim_cur / 2 ||
	    stat(source->held_path, &info) || !pl_is_same_file(&info, &source->stat)) {
		close(source->held_fd);
		*source->held_path = 0;
	}
}

int pl_jit_source_follow(struct pl_jit_source **result, const char *path, struct pl_diag *diag)
{
	int err = new_source(result, path, diag);

	if (!err)
		hold_file(*result);
	return err;
}

int pl_jit_source_update(struct pl_jit_source **source, const char *path, struct pl_diag *diag)
{
	struct pl_jit_source *old = *source, *new;
	int ret = pl_jit_source_index_more(old, path);
	char *name = old->path;

	ret = ret ?: pl_jit_source_follow(&new, path, diag);
	if (ret)
		return min(ret, 0);
	/* The source keeps the name that the user knows. */
	old->path = new->path;
	new->path = name;
	pl_jit_source_free(old);
	*source = new;
	return 0;
}

void pl_jit_source_free(struct pl_jit_source *source)
{
	if (!source)
		return;
	pl_jit_source_stop_indexing(source);
	pl_vec_free(&source->functions);
	pl_pool_free(&source->names);
	pl_jit_cache_free(source->cache);
	pl_buffer_free(&source->stored);
	if (*source->held_path)
		close(source->held_fd);
	free(source->path);
	free(source);
}

int pl_jit_source_detect_bias(struct pl_jit_source *source, struct pl_diag *diag)
{
	size_t nr_tables = 0, to_skip = 0;
	struct pl_bias_votes votes = {};
	struct pl_findings unused = {};
	PL_SCOPED_JIT_READER(reader);
	u64 first_table = 0;

	pl_vec_for_each(function, &source->functions)
		nr_tables += !!function->debug_info;
	pl_vec_for_each(function, &source->functions) {
		struct pl_jit_code code;
		int err;

		if (!function->debug_info || to_skip--)
			continue;
		to_skip = nr_tables / BIAS_VOTERS;
		first_table = first_table ?: function->load - function->debug_info;
		err = pl_jit_read_raw(&reader, function, PL_JIT_LINES, &unused, diag);
		if (err)
			return err;
		code = pl_jit_reader_code(&reader, function);
		pl_jit_lines_vote(&reader.lines, &code, &votes);
	}
	source->line_bias = pl_bias_elected(&votes);
	if (source->line_bias)
		pl_findings_add_once(&source->findings, PL_FINDING_LINE_BIAS, first_table);
	return 0;
}
