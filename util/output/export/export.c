// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "util/output/export/internal.h"

static const struct pl_export_format formats[] = {
	{
		.name = "folded",
		.extensions = { ".folded", ".collapsed", ".txt" },
		.is_tree = true,
		.sort_keys = "comm",
		.sharing = PL_SHARE_FUNCTION | PL_SHARE_ALL_PROCESSES,
		.from_leaf = true,
		.write = pl_write_folded,
	}, {
		.name = "flamegraph",
		.extensions = { ".svg" },
		.is_tree = true,
		.sort_keys = "comm",
		.sharing = PL_SHARE_ALL_BUT_LINES,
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
	}, {
		.name = "firefox",
		.extensions = { ".json.gz" },
		.is_binary = true,
		.finds_inlines = true,
		.write_timeline = pl_write_firefox,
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
				       "'%s' is not a format; choose folded, flamegraph, pprof or firefox",
				       name);
	return pl_fail_refused(diag,
			       "%s: the name does not tell the format; end it in .folded, .svg, .pb.gz or .json.gz, or give --format",
			       path);
}

int pl_export_roots_parse(const char **roots, const char *text, struct pl_diag *diag)
{
	if (!strcmp(text, "comm"))
		*roots = "comm";
	else if (!strcmp(text, "process") || !strcmp(text, "pid"))
		*roots = "tgid";
	else if (!strcmp(text, "thread") || !strcmp(text, "tid"))
		*roots = "comm,tgid,tid";
	else
		return pl_fail_usage(diag, "'%s' is not comm, process or thread", text);
	return 0;
}

int pl_export_choose_profile(struct pl_profile_options *wanted,
			     const struct pl_export_format *format,
			     const struct pl_export_options *options, struct pl_diag *diag)
{
	*wanted = (struct pl_profile_options){
		.sharing = format->sharing,
		.chains = true,
		.from_leaf = format->from_leaf,
		.events = { .name = options->event, .joins_cores = true },
	};
	return pl_sort_order_add(&wanted->sort, options->roots ?: format->sort_keys, diag);
}
