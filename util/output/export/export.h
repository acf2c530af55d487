/* SPDX-License-Identifier: GPL-2.0-only */
/* The profile in formats that other programs show. */
#ifndef PL_OUTPUT_EXPORT_EXPORT_H
#define PL_OUTPUT_EXPORT_EXPORT_H

#include "util/base/outfile.h"
#include "util/hist/profile.h"

#define PL_EXPORT_FLUSH_SIZE ((size_t)256 * 1024)

struct pl_export_options {
	const char *title;
	bool by_count;		/* else samples weigh their periods, as in report */
	bool inlines;		/* for a format that finds inlined functions itself */
};

struct pl_export_format {
	const char *name;
	const char *extensions[5];
	bool is_binary, holds_all_events, needs_names_only;
	/* It takes frames unexpanded, and keeps each address's functions together. */
	bool finds_inlines;
	int (*write)(const struct pl_profile *profile, const struct pl_export_options *options,
		     struct pl_outfile *out, struct pl_diag *diag);
};

/* By @name or, if that is NULL, by the extension of @path. Without either, folded. */
int pl_export_format_find(const char *name, const char *path,
			  const struct pl_export_format **format, struct pl_diag *diag);

static inline u64 pl_export_value(const struct pl_export_options *options, struct pl_weight weight)
{
	return options->by_count ? weight.count : weight.period;
}

/* Private to this folder. */
int pl_write_folded(const struct pl_profile *profile, const struct pl_export_options *options,
		    struct pl_outfile *out, struct pl_diag *diag);
int pl_write_flamegraph(const struct pl_profile *profile, const struct pl_export_options *options,
			struct pl_outfile *out, struct pl_diag *diag);
int pl_write_pprof(const struct pl_profile *profile, const struct pl_export_options *options,
		   struct pl_outfile *out, struct pl_diag *diag);

#endif
