// SPDX-License-Identifier: GPL-2.0-only
#include "util/jitdump/internal.h"
#include "util/jitdump/position.h"
#include "util/jitdump/v8.h"

/* A function's settled tables, whose strings lie in the cache. They never change once there. */
struct tables {
	u64 load;
	struct pl_jit_lines lines;
	struct pl_jit_inlines inlines;
	const char *own_file;	/* that of a row that V8 did not inline; or NULL */
};

static void free_tables(struct tables *tables)
{
	pl_jit_lines_free(&tables->lines);
	pl_jit_inlines_free(&tables->inlines);
}

struct pl_jit_cache *pl_jit_cache_new(void)
{
	struct pl_jit_cache *cache = malloc(sizeof(*cache));

	if (cache)
		*cache = (struct pl_jit_cache){
			.lock = PTHREAD_MUTEX_INITIALIZER,
			.tables = PL_TABLE(struct tables, load),
			.faulty = { .key_size = sizeof(u64), .entry_size = sizeof(u64) },
		};
	return cache;
}

void pl_jit_cache_forget(struct pl_jit_cache *cache)
{
	pl_table_for_each(struct tables, tables, &cache->tables)
		free_tables(tables);
	pl_table_free(&cache->tables);
	pl_table_free(&cache->faulty);
	pl_pool_free(&cache->strings);
	if (cache->v8)
		pl_v8_index_reopen(cache->v8);
}

void pl_jit_cache_free(struct pl_jit_cache *cache)
{
	if (!cache)
		return;
	pl_v8_index_free(cache->v8);
	cache->v8 = NULL;
	pl_jit_cache_forget(cache);
	free(cache);
}

/* Copies strings into the cache. Most are the same as the one before. */
struct copier {
	struct pl_pool *pool;
	const char *last, *copy;
	bool failed;
};

static const char *copy_string(struct copier *copier, const char *text)
{
	if (!text)
		return NULL;
	if (text != copier->last) {
		copier->last = text;
		copier->copy = pl_pool_string(copier->pool, text, strlen(text));
		copier->failed |= !copier->copy;
	}
	return copier->copy;
}

static int copy_tables(struct tables *tables, const struct pl_jit_reader *reader,
		       struct pl_pool *pool)
{
	struct copier files = { .pool = pool }, names = { .pool = pool };
	int err = 0;

	pl_vec_for_each(row, &reader->lines.rows) {
		struct pl_jit_line copy = *row;

		copy.file = copy_string(&files, row->file);
		copy.inlined = copy_string(&names, row->inlined);
		if (row->line && !row->inlined)
			tables->own_file = copy.file;
		err = err ?: pl_vec_push(&tables->lines.rows, copy);
	}
	pl_vec_for_each(site, &reader->inlines.sites) {
		struct pl_jit_site copy = *site;

		copy.file = copy_string(&files, site->file);
		copy.function = copy_string(&names, site->function);
		err = err ?: pl_vec_push(&tables->inlines.sites, copy);
	}
	pl_vec_for_each(range, &reader->inlines.ranges)
		err = err ?: pl_vec_push(&tables->inlines.ranges, *range);
	return files.failed || names.failed ? -ENOMEM : err;
}

/* Keeps what @reader has just read, unless another thread was quicker. The lock is held. */
static const struct tables *keep_tables(const struct pl_jit_reader *reader,
					const struct pl_function *function)
{
	struct pl_jit_cache *cache = function->source->cache;
	struct tables *kept = pl_table_find(&cache->tables, &function->load);
	struct tables tables = { .load = function->load };

	if (kept)
		return kept;
	if (!copy_tables(&tables, reader, &cache->strings))
		kept = pl_table_add(&cache->tables, &function->load);
	if (!kept) {
		free_tables(&tables);
		return NULL;
	}
	*kept = tables;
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
	err = pl_jit_reader_read(reader, function, PL_JIT_LINES, diag);
	if (err)
		return err;
	pthread_mutex_lock(&cache->lock);
	kept = keep_tables(reader, function);
	if (kept)
		*tables = *kept;
	pthread_mutex_unlock(&cache->lock);
	return kept ? 0 : -ENOMEM;
}

static int follow_callers(const struct pl_jit_inlines *inlines, const struct pl_jit_site *site,
			  struct pl_jit_position *positions, size_t max)
{
	size_t nr = 0;

	for (; site && nr < max; site = pl_jit_site_caller(inlines, site)) {
		positions[nr++] = (struct pl_jit_position){
			.function = site->caller < 0 ? NULL : site->function,
			.file = site->file,
			.line = site->line,
			.column = site->column,
		};
	}
	return nr;
}

int pl_jit_positions(struct pl_jit_reader *reader, const struct pl_function *function, u64 offset,
		     unsigned int flags, struct pl_jit_position *positions, size_t max,
		     struct pl_diag *diag)
{
	const struct pl_jit_site *site;
	const struct pl_jit_line *row;
	struct tables tables;
	int nr;

	if ((!function->debug_info && !function->inlines) || !max)
		return 0;
	nr = get_tables(reader, function, &tables, diag);
	if (nr)
		return nr;
	site = pl_jit_inlines_find(&tables.inlines, offset);
	row = pl_jit_lines_find(&tables.lines, offset);
	if (!row && (!site || site->caller < 0))
		return 0;

	*positions = (struct pl_jit_position){};
	nr = site ? follow_callers(&tables.inlines, site, positions, max) : 1;
	if (!row)
		return nr;
	positions->file = row->file;
	positions->line = row->line;
	positions->column = row->discrim;
	if (site || !row->inlined || !(flags & PL_JIT_INFER_INLINED))
		return nr;
	/* V8's tables do not tell from which line, or through which others, it was called. */
	positions->function = row->inlined;
	if (max > 1)
		positions[nr++] = (struct pl_jit_position){ .file = tables.own_file };
	return nr;
}

static void take_if_earlier(struct pl_jit_position *first, const char *file, u32 line)
{
	if (file && line && (!first->line || line < first->line))
		*first = (struct pl_jit_position){ .file = file, .line = line };
}

int pl_jit_first_position(struct pl_jit_reader *reader, const struct pl_function *function,
			  struct pl_jit_position *position, struct pl_diag *diag)
{
	struct tables tables;
	int err;

	*position = (struct pl_jit_position){};
	if (!function->debug_info && !function->inlines)
		return 0;
	err = get_tables(reader, function, &tables, diag);
	if (err)
		return err;
	pl_vec_for_each(site, &tables.inlines.sites) {
		if (site->caller < 0)
			take_if_earlier(position, site->file, site->line);
	}
	/* Beside an inline record, the line table also has the lines of other functions. */
	pl_vec_for_each(row, &tables.lines.rows) {
		if (!tables.inlines.sites.nr && !row->inlined)
			take_if_earlier(position, row->file, row->line);
	}
	return !!position->line;
}
