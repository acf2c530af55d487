// SPDX-License-Identifier: GPL-2.0-only
/* The header as perf's --header shows it. */
#include <time.h>

#include "util/base/text.h"
#include "util/header/features.h"

#define RULE "# ========\n"

static void put_front(const struct pl_header *header, const struct pl_file *file,
		      struct pl_buffer *out)
{
	struct pl_extent data = header->is_pipe ? (struct pl_extent){} : header->data;
	char date[32];

	pl_printf(out, RULE "# captured on    : %s", ctime_r(&file->stat.st_mtime, date) ?: "\n");
	pl_puts(out, "# header version : 1\n");
	pl_printf(out, "# data offset    : %" PRIu64 "\n", data.offset);
	pl_printf(out, "# data size      : %" PRIu64 "\n", data.size);
	pl_printf(out, "# feat offset    : %" PRIu64 "\n", data.offset + data.size);
}

/* Of those that perf 6.12 knows. */
static void put_missing(const struct pl_header *header, struct pl_buffer *out)
{
	pl_puts(out, "# missing features: ");
	for (unsigned int id = HEADER_TRACING_DATA; id <= HEADER_PMU_CAPS; id++) {
		if (!pl_header_has(header, id))
			pl_printf(out, "%s ", pl_feature_name(id));
	}
	pl_putc(out, '\n');
}

int pl_header_print(struct pl_header *header, const struct pl_file *file, bool full,
		    struct pl_buffer *out, struct pl_diag *diag)
{
	PL_SCOPED_ENV(env);

	if (pl_header_name_events(header) || pl_env_load(&env, header))
		return -ENOMEM;
	put_front(header, file, out);
	/* perf has closed the block by the time a pipe's features reach it. */
	if (header->is_pipe)
		pl_puts(out, RULE "#\n");
	for (unsigned int id = 0; id < HEADER_FEAT_BITS; id++) {
		int err = !pl_header_has(header, id) ? 0 :
			  pl_feature_print(header, &env, id, full, out, file->path, diag);

		if (pl_header_note_damage(header, err, diag))
			return -ENOMEM;
	}
	if (!header->is_pipe) {
		put_missing(header, out);
		pl_puts(out, RULE "#\n");
	}
	return pl_buffer_status(out);
}
