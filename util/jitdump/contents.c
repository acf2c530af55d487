// SPDX-License-Identifier: GPL-2.0-only
/* A function's contents as its users get them: with the lines that V8 misfiled put right. */
#include "util/jitdump/internal.h"
#include "util/jitdump/v8.h"

int pl_jit_read_mended(struct pl_jit_reader *reader, const struct pl_function *function,
		       unsigned int parts, struct pl_findings *findings, struct pl_diag *diag)
{
	struct pl_v8_index *v8 = function->source->cache->v8;
	int err = pl_jit_read_settled(reader, function, parts, findings, diag);

	if (err || !v8 || !reader->lines.rows.nr || reader->inlines.ranges.nr)
		return err;
	return pl_v8_find_inlined(v8, reader->name, &reader->lines, diag);
}

int pl_jit_reader_read(struct pl_jit_reader *reader, const struct pl_function *function,
		       unsigned int parts, struct pl_diag *diag)
{
	struct pl_jit_source *source = function->source;
	struct pl_findings findings;
	int err;

	if (!(parts & PL_JIT_LINES))
		return pl_jit_read_raw(reader, function, parts, NULL, diag);
	findings = (struct pl_findings){};
	err = pl_jit_read_mended(reader, function, parts, &findings, diag);
	pthread_mutex_lock(&source->cache->lock);
	pl_findings_merge(&source->findings, &findings);
	pthread_mutex_unlock(&source->cache->lock);
	return err;
}
