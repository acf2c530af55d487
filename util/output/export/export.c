// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "util/output/export/export.h"

static const struct pl_export_format formats[] = {
	{ "folded", { ".folded", ".collapsed", ".txt" }, .needs_names_only = true,
	  .write = pl_write_folded },
	{ "flamegraph", { ".svg" }, .write = pl_write_flamegraph },
	{ "pprof", { ".pprof", ".pprof.gz", ".pb.gz", ".prof" }, .is_binary = true,
	  .holds_all_events = true, .finds_inlines = true, .write = pl_write_pprof },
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
		if (name ? !strcasecmp(name, (*format)->name) :
			   !strcmp(path, "-") || has_extension(*format, path))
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
