// SPDX-License-Identifier: GPL-2.0-only
#include "util/jitdump/internal.h"
#include "util/jitdump/position.h"

/* A settled line table whose file names lie in the cache. It never changes once it is there. */
struct tables {
	u64 load;
	struct pl_jit_lines lines;
};

struct pl_jit_cache *pl_jit_cache_new(void)
{
	struct pl_jit_cache *cache = malloc(sizeof(*cache));

	if (cache)
		*cache = (struct pl_jit_cache){
			.lock = PTHREAD_MUTEX_INITIALIZER,
			.tables = PL_TABLE(struct tables, load),
		};
	return cache;
}

void pl_jit_cache_free(struct pl_jit_cache *cache)
{
	if (!cache)
		return;
	pl_table_for_each(struct tables, tables, &cache->tables)
		pl_jit_lines_free(&tables->lines);
	pl_table_free(&cache->tables);
	pl_pool_free(&cache->strings);
	free(cache);
}

static int copy_lines(struct pl_jit_lines *copy, const struct pl_jit_lines *lines,
		      struct pl_pool *strings)
{
	const char *file = NULL, *kept = NULL;

	if (pl_vec_reserve(&copy->rows, lines->rows.nr))
		return -ENOMEM;
	pl_vec_for_each(row, &lines->rows) {
		if (row->file != file) {
			file = row->file;
			kept = pl_pool_string(strings, file, strlen(file));
		}
		if (!kept)
			return -ENOMEM;
		copy->rows.at[copy->rows.nr] = *row;
		copy->rows.at[copy->rows.nr++].file = kept;
	}
	return 0;
}

/* Keeps what @reader has just read, unless another thread was quicker. The lock is held. */
static const struct tables *keep_tables(struct pl_jit_reader *reader,
					const struct pl_function *function)
{
	struct pl_jit_cache *cache = function->source->cache;
	struct tables *kept = pl_table_find(&cache->tables, &function->load);
	struct tables tables = { .load = function->load };

	if (kept)
		return kept;
	if (!copy_lines(&tables.lines, &reader->lines, &cache->strings))
		kept = pl_table_add(&cache->tables, &function->load);
	if (!kept) {
		pl_jit_lines_free(&tables.lines);
		return NULL;
	}
	*kept = tables;
	pl_findings_merge(&function->source->findings, &reader->findings);
	return kept;
}

/* The cache's entries move as it grows, but their rows do not, so @tables is a shallow copy. */
static int get_tables(struct pl_jit_reader *reader, const struct pl_function *function,
		      struct tables *tables, struct pl_diag *diag)
{
	struct pl_jit_cache *cache = function->source->cache;
	const struct tables *kept;
	int err;

	pthread_mutex_lock(&cache->lock);
	kept = pl_table_find(&cache->tables, &function->load);
	if (kept)
		*tables = *kept;
	pthread_mutex_unlock(&cache->lock);
	if (kept)
		return 0;

	/* Parsing takes no lock, so that threads parse different functions in parallel. */
	err = pl_jit_reader_parse(reader, function, PL_JIT_LINES, diag);
	if (err)
		return err;
	pthread_mutex_lock(&cache->lock);
	kept = keep_tables(reader, function);
	if (kept)
		*tables = *kept;
	pthread_mutex_unlock(&cache->lock);
	return kept ? 0 : -ENOMEM;
}

int pl_jit_positions(struct pl_jit_reader *reader, const struct pl_function *function, u64 offset,
		     unsigned int flags, struct pl_jit_position *positions, size_t max,
		     struct pl_diag *diag)
{
	const struct pl_jit_line *row;
	struct tables tables;
	int err;

	if (!function->debug_info || !max)
		return 0;
	err = get_tables(reader, function, &tables, diag);
	if (err)
		return err;
	row = pl_jit_lines_find(&tables.lines, offset);
	if (!row)
		return 0;
	*positions = (struct pl_jit_position){
		.file = row->file,
		.line = row->line,
		.column = row->discrim,
	};
	return 1;
}
