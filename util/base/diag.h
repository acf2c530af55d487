/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Errors and notes. A function that fails returns a negative errno. Unless that is -ENOMEM, it
 * also leaves a message and its kind in a pl_diag, which the command prints. A message says where
 * the fault is (file, offset), what is wrong and, after a semicolon, what to do.
 */
#ifndef PL_BASE_DIAG_H
#define PL_BASE_DIAG_H

#include <stdio.h>

#include "util/base/types.h"

enum pl_error_kind {
	PL_ERROR_IO,		/* the system, a library or another program failed us */
	PL_ERROR_USAGE,		/* the command line is wrong, whatever the input */
	PL_ERROR_DAMAGE,	/* an input breaks the rules of its format */
	PL_ERROR_LIMIT,		/* an input is past one of our stated limits */
	PL_ERROR_REFUSED,	/* the input is sound, but what was asked cannot be done with it */
};

struct pl_error {
	enum pl_error_kind kind;
	char text[2048];
};

struct pl_warning_sink;

struct pl_diag {
	FILE *stream;			/* for messages and progress; NULL drops them */
	struct pl_warning_sink *sink;	/* if set, warnings go here and not to the stream */
	bool quiet;			/* drop notes and progress */
	int verbose;
	unsigned int nr_warnings;
	struct pl_error error;
	struct {
		u64 due;		/* when to draw it next, in milliseconds */
		bool shown;
	} progress;
};

void pl_set_error(struct pl_diag *diag, enum pl_error_kind kind, const char *fmt, ...)
	__printf(3, 4);
int pl_set_errno(struct pl_diag *diag, const char *path, const char *action);

/* These are macros, so that the compiler and the analysers see the negative result. */
#define pl_fail_io(diag, ...)	   (pl_set_error(diag, PL_ERROR_IO, __VA_ARGS__), -EIO)
#define pl_fail_usage(diag, ...)   (pl_set_error(diag, PL_ERROR_USAGE, __VA_ARGS__), -EINVAL)
#define pl_fail_damage(diag, ...)  (pl_set_error(diag, PL_ERROR_DAMAGE, __VA_ARGS__), -EBADMSG)
#define pl_fail_limit(diag, ...)   (pl_set_error(diag, PL_ERROR_LIMIT, __VA_ARGS__), -E2BIG)
#define pl_fail_refused(diag, ...) (pl_set_error(diag, PL_ERROR_REFUSED, __VA_ARGS__), -ENODATA)

#define pl_fail_damage_at(diag, path, offset, fmt, ...) \
	pl_fail_damage(diag, "%s: offset %#" PRIx64 ": " fmt, path, (u64)(offset), ##__VA_ARGS__)
#define pl_fail_limit_at(diag, path, offset, fmt, ...) \
	pl_fail_limit(diag, "%s: offset %#" PRIx64 ": " fmt, path, (u64)(offset), ##__VA_ARGS__)

/* "PATH: cannot ACTION: strerror(errno)", with a cure where errno has one. */
static inline int pl_fail_errno(struct pl_diag *diag, const char *path, const char *action)
{
	int err = pl_set_errno(diag, path, action);

	return err < 0 ? err : -EIO;
}

/* Whether @err blames the input, so that what came before the fault can still be used. */
static inline bool pl_is_bad_input(int err)
{
	return err == -EBADMSG || err == -E2BIG;
}

#define PL_WARNING_PREFIX "perf-lite: warning: "

/* These print one line, with control characters made visible. Worker threads must not call them. */
void pl_diag_print(struct pl_diag *diag, const char *prefix, const char *text);
void pl_note(struct pl_diag *diag, const char *fmt, ...) __printf(2, 3);

/* Shows how far a stage is, on a terminal, once the run has lasted a while. */
void pl_progress(struct pl_diag *diag, const char *stage, u64 done, u64 total);
void pl_progress_clear(struct pl_diag *diag);

/* The exit status for a wrong command line, as in perf. Every other error gives 1. */
#define PL_EXIT_USAGE 129

/* Prints the message behind @err, if any, and returns the exit status that its kind calls for. */
int pl_diag_finish(struct pl_diag *diag, int err);

static inline const char *pl_plural(u64 count)
{
	return count == 1 ? "" : "s";
}

#endif
