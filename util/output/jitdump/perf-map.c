// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/jitdump/source.h"
#include "util/output/flush.h"
#include "util/output/jitdump/internal.h"

/* A map has no times, so whoever reads it must guess between functions that shared memory. */
static int warn_of_overlaps(const struct pl_jit_source *source, struct pl_diag *diag)
{
	PL_SCOPED_VEC(struct pl_keyed, ranges);
	u64 end = 0, nr = 0;

	pl_vec_for_each(function, &source->functions) {
		if (pl_vec_push(&ranges, (struct pl_keyed){ function->addr, function->size }))
			return -ENOMEM;
	}
	if (pl_sort_keyed(ranges.at, ranges.nr))
		return -ENOMEM;
	pl_vec_for_each(range, &ranges) {
		nr += range->key < end;
		end = max(end, range->key + range->value);
	}
	if (nr)
		pl_warn(diag, PL_WARN_MAP_REUSE, "%s: memory is reused by %" PRIu64
			" function%s, which a perf map cannot tell from the earlier ones; 'perf-lite inject -j' can",
			source->path, nr, pl_plural(nr));
	return 0;
}

static int print_functions(const struct pl_jit_source *source, struct pl_outfile *out,
			   struct pl_diag *diag)
{
	PL_SCOPED_JIT_READER(reader);
	PL_SCOPED_BUFFER(text);

	pl_vec_for_each(function, &source->functions) {
		int err = pl_jit_reader_read(&reader, function, 0, diag);

		err = err ?: pl_flush_if_full(out, &text, diag);
		if (err)
			return err;
		pl_put_hex(&text, function->addr, 0, ' ');
		pl_putc(&text, ' ');
		pl_put_hex(&text, function->size, 0, ' ');
		pl_putc(&text, ' ');
		pl_puts_safe(&text, reader.name[0] ? reader.name : "[unknown]");
		pl_putc(&text, '\n');
	}
	return pl_outfile_flush(out, &text, diag);
}

int pl_jitdump_print_map(const char *path, struct pl_outfile *out, struct pl_diag *diag)
{
	struct pl_jit_source *source;
	PL_SCOPED_JITDUMP(dump);
	/* This refuses a file that pl_jit_source_open() would take for a map. */
	int err = pl_jitdump_open(&dump, path, diag);

	err = err ?: pl_jit_source_open(&source, path, diag);
	if (err)
		return err;
	pl_jitdump_warn(path, &source->findings, diag);
	err = warn_of_overlaps(source, diag);
	err = err ?: print_functions(source, out, diag);
	pl_jit_source_free(source);
	return err;
}
