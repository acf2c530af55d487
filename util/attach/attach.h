/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Giving each process of a recording its jitdumps and its perf map.
 *
 * A recording holds only a hint of a dump: the name under which the process mapped it. The file
 * may have moved since, a file of that name may be from another run, and its clock may not be the
 * recording's. An attachment settles all that, hands the result to the timeline, and keeps the
 * files and what was wrong with them.
 */
#ifndef PL_ATTACH_ATTACH_H
#define PL_ATTACH_ATTACH_H

#include "util/attach/file-names.h"
#include "util/machine/timeline.h"

/* A file that an earlier timeline used for @pid. It is held, so it can serve on once deleted. */
struct pl_held_source {
	s32 pid;
	const struct pl_jit_source *source;
};

struct pl_jit_options {
	const char *const *dirs, *const *dumps;
	size_t nr_dirs, nr_dumps;
	const char *symfs;
	bool has_line_bias;
	s64 line_bias;
	/* If set, this takes the place of pl_jit_source_open(), and keeps owning the result. */
	int (*open)(void *context, const char *path, const struct stat *info,
		    struct pl_jit_source **result, struct pl_diag *diag);
	void *open_context;
	const struct pl_held_source *held;	/* which ->open must know by their paths */
	size_t nr_held;
	/* Warn of missing and cut dumps and of inexact clocks, whether or not samples suffer. */
	bool is_exhaustive;
};

struct pl_attachment;

/*
 * Finds the dumps and maps of @timeline's processes and adds their code to it, which completes
 * it. The caller frees *@result, also after a failure, once it has done with the timeline.
 */
int pl_attach(struct pl_attachment **result, struct pl_timeline *timeline,
	      const struct pl_jit_options *options, struct pl_diag *diag);
void pl_attachment_free(struct pl_attachment *attachment);

/* How many dumps the processes announced, and how many of those could not be used. */
u32 pl_attachment_nr_announced(const struct pl_attachment *attachment);
u32 pl_attachment_nr_missing(const struct pl_attachment *attachment);

/*
 * Warns of what was wrong with the dumps and maps, once for each kind of fault. Harmless repairs
 * are warnings only if @strict, and notes with -v. Of a dump that is cut short,
 * pl_warn_of_jit_losses() tells if it matters.
 */
void pl_attachment_warn(const struct pl_attachment *attachment, bool strict, struct pl_diag *diag);

#endif
