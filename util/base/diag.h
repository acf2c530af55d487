/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Errors and warnings. Functions return a negative errno; all but -ENOMEM
 * come with a message in a pl_diag, which the command prints. A message says
 * where (file, offset), what is wrong and, after a semicolon, what to do.
 */
#ifndef PL_BASE_DIAG_H
#define PL_BASE_DIAG_H

#include <stdio.h>

#include "util/base/types.h"

struct pl_diag {
	FILE *stream;		/* for warnings and notes; NULL drops them */
	bool quiet;		/* drop notes and progress */
	int verbose;
	unsigned int nr_warnings;
	char error[2048];
	/* private */
	u64 progress_due;
	bool progress_shown;
};

void pl_set_error(struct pl_diag *diag, const char *fmt, ...) __printf(2, 3);
int pl_set_errno(struct pl_diag *diag, const char *path, const char *action);

/* Macros, so that the compiler and the analysers see the negative result. */
#define pl_fail(diag, ...)	(pl_set_error(diag, __VA_ARGS__), -EINVAL)
#define pl_fail_at(diag, path, offset, fmt, ...) \
	pl_fail(diag, "%s: offset %#" PRIx64 ": " fmt, path, (u64)(offset), ##__VA_ARGS__)

/* "PATH: cannot ACTION: strerror(errno)", with a cure where errno has one. */
static inline int pl_fail_errno(struct pl_diag *diag, const char *path, const char *action)
{
	int err = pl_set_errno(diag, path, action);

	return err < 0 ? err : -EIO;
}

/* One line each, with control characters made visible. Not for worker threads. */
void pl_warn(struct pl_diag *diag, const char *fmt, ...) __printf(2, 3);
void pl_note(struct pl_diag *diag, const char *fmt, ...) __printf(2, 3);

/* Shows how far a stage is, on a terminal, once the run has lasted a while. */
void pl_progress(struct pl_diag *diag, const char *stage, u64 done, u64 total);
void pl_progress_clear(struct pl_diag *diag);

/* Prints the message behind @err, if any, and returns the exit status. */
int pl_diag_finish(struct pl_diag *diag, int err);

static inline const char *pl_plural(u64 count)
{
	return count == 1 ? "" : "s";
}

#endif
