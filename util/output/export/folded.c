// SPDX-License-Identifier: GPL-2.0-only
/* "thread;outermost;...;innermost weight", one line a stack. */
#include "util/base/text.h"
#include "util/output/export/export.h"
#include "util/output/export/paths.h"

int pl_write_folded(const struct pl_profile *profile, const struct pl_export_options *options,
		    struct pl_outfile *out, struct pl_diag *diag)
{
	PL_SCOPED_PATHS(paths);
	PL_SCOPED_BUFFER(text);
	int err = pl_paths_build(&paths, profile, PL_PATHS_FOLDED, diag);

	for (size_t number = 0; !err && number < paths.sorted.nr; number++) {
		const struct pl_path *path = &paths.sorted.at[number];

		for (u32 i = 0; i < path->nr; i++) {
			pl_puts(&text, pl_paths_label(&paths, path->labels[i])->key.text);
			pl_putc(&text, i + 1 < path->nr ? ';' : ' ');
		}
		pl_put_dec(&text, pl_export_value(options, path->weight), 0, ' ');
		pl_putc(&text, '\n');
		if (text.size >= PL_EXPORT_FLUSH_SIZE)
			err = pl_outfile_flush(out, &text, diag);
	}
	return err ?: pl_outfile_flush(out, &text, diag);
}
