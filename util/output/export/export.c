// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "util/output/export/internal.h"

static const struct pl_export_format formats[] = {
	{
		.name = "folded",
		.extensions = { ".folded", ".collapsed", ".txt" },
		.sort_keys = "comm",
		.sharing = PL_SHARE_FUNCTION | PL_SHARE_ALL_PROCESSES,
		.from_leaf = true,
		.write = pl_write_folded,
	}, {
		.name = "flamegraph",
		.extensions = { ".svg" },
		.sort_keys = "comm",
		.sharing = PL_SHARE_ALL_PROCESSES,
		.from_leaf = true,
		.write = pl_write_flamegraph,
	}, {
		.name = "pprof",
		.extensions = { ".pprof", ".pprof.gz", ".pb.gz", ".prof" },
		.is_binary = true,
		.holds_all_events = true,
		.finds_inlines = true,
		.sort_keys = "comm,tgid,tid",
		.write = pl_write_pprof,
	},
};

static bool has_extension(const struct pl_export_format *format, const char *path)
{
	for (const char *const *extension = format->extensions; *extension; extension++) {
		size_t length = strlen(path), tail = strlen(*extension);

		if (length >= tail && !strcasecmp(path + length - tail, *extension))
			return true;
	}
	return false;
}

int pl_export_format_find(const char *name, const char *path,
			  const struct pl_export_format **format, struct pl_diag *diag)
{
	for (*format = formats; *format < formats + ARRAY_SIZE(formats); ++*format) {
		if (name && !strcasecmp(name, (*format)->name))
			return 0;
		if (!name && (!strcmp(path, "-") || has_extension(*format, path)))
			return 0;
	}
	if (name)
		return pl_fail_refused(diag,
				       "'%s' is not a format; choose folded, flamegraph or pprof",
				       name);
	return pl_fail_refused(diag,
			       "%s: the name does not tell the format; end it in .folded, .svg or .pb.gz, or give --format",
			       path);
}

int pl_export_profile(struct pl_profile *profile, struct pl_session *session,
		      const struct pl_export_format *format,
		      const struct pl_export_options *options, struct pl_diag *diag)
{
	struct pl_profile_options wanted = {
		.sharing = format->sharing,
		.chains = true,
		.from_leaf = format->from_leaf,
		.events = { .name = options->event, .joins_cores = true },
	};
	int err = pl_sort_order_add(&wanted.sort, format->sort_keys, diag);

	return err ?: pl_profile_build(profile, session, &wanted, diag);
}
