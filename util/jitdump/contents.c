// SPDX-License-Identifier: GPL-2.0-only
/* A function's contents as its users get them: with the lines that V8 misfiled put right. */
#include "util/jitdump/internal.h"
#include "util/jitdump/v8.h"

/* It may read the tables of other functions too. */
static int read_mended(struct pl_jit_reader *reader, const struct pl_function *function,
		       unsigned int parts, struct pl_findings *findings, struct pl_diag *diag)
{
	struct pl_v8_index *v8 = function->source->cache->v8;
	int err = pl_jit_read_settled(reader, function, parts, findings, diag);

	if (err || !v8 || !reader->lines.rows.nr || reader->inlines.ranges.nr)
		return err;
	return pl_v8_find_inlined(v8, reader->name, &reader->lines, diag);
}

/* A function's tables may be read many times, but what is wrong with them counts once. */
static int count_findings(const struct pl_function *function, const struct pl_findings *findings)
{
	struct pl_jit_cache *cache = function->source->cache;
	size_t nr_counted;
	int err;

	if (pl_findings_are_empty(findings))
		return 0;
	pthread_mutex_lock(&cache->lock);
	nr_counted = cache->faulty.nr;
	err = pl_table_add(&cache->faulty, &function->load) ? 0 : -ENOMEM;
	if (cache->faulty.nr > nr_counted)
		pl_findings_merge(&function->source->findings, findings);
	pthread_mutex_unlock(&cache->lock);
	return err;
}

int pl_jit_reader_read(struct pl_jit_reader *reader, const struct pl_function *function,
		       unsigned int parts, struct pl_diag *diag)
{
	struct pl_findings findings;
	int err;

	if (!(parts & PL_JIT_LINES))
		return pl_jit_read_raw(reader, function, parts, NULL, diag);
	findings = (struct pl_findings){};
	err = read_mended(reader, function, parts, &findings, diag);
	return err ?: count_findings(function, &findings);
}
