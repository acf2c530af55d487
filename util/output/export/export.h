/* SPDX-License-Identifier: GPL-2.0-only */
/* The profile in formats that other programs show. Each is one row of the table in export.c. */
#ifndef PL_OUTPUT_EXPORT_EXPORT_H
#define PL_OUTPUT_EXPORT_EXPORT_H

#include "util/base/outfile.h"
#include "util/hist/profile.h"

struct pl_export_options {
	const char *title;
	const char *event;	/* the only one to take; or NULL */
	bool by_count;		/* without this, samples weigh their periods, as in report */
	bool inlines;		/* for a format that finds inlined functions itself */
	bool with_waits;	/* for a timeline: waits count as samples, beside the others */
	const char *roots;	/* the sort keys that name the roots of a tree; or NULL */
	const struct pl_profile *old;	/* to compare with; or NULL */
};

struct pl_export_format {
	const char *name;
	const char *extensions[5];
	bool is_binary, holds_all_events;
	bool is_tree;		/* it has roots, and can compare two profiles */
	/* It takes frames unexpanded, and keeps each address's functions together. */
	bool finds_inlines;
	/* The profile that it needs. */
	const char *sort_keys;
	unsigned int sharing;
	bool from_leaf;
	int (*write)(const struct pl_profile *profile, const struct pl_export_options *options,
		     struct pl_outfile *out, struct pl_diag *diag);
	/* A timeline has this instead. It needs every sample, and so goes through them itself. */
	int (*write_timeline)(struct pl_session *session, const struct pl_export_options *options,
			      struct pl_outfile *out, struct pl_diag *diag);
};

/* By @name or, if that is NULL, by the extension of @path. For "-", the default is folded. */
int pl_export_format_find(const char *name, const char *path,
			  const struct pl_export_format **format, struct pl_diag *diag);
/* For --roots: "comm", "process" or "thread". */
int pl_export_roots_parse(const char **roots, const char *text, struct pl_diag *diag);
/* Fills @wanted with the options of the profile that @format needs. */
int pl_export_choose_profile(struct pl_profile_options *wanted,
			     const struct pl_export_format *format,
			     const struct pl_export_options *options, struct pl_diag *diag);

#endif
