// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>
#include <unistd.h>

#include "util/base/diag.h"
#include "util/base/text.h"

#define PROGRESS_DELAY_MS	500
#define PROGRESS_INTERVAL_MS	100

void pl_set_error(struct pl_diag *diag, enum pl_error_kind kind, const char *fmt, ...)
{
	/* The old message may be one of the arguments, so the new one is made beside it. */
	struct pl_error error = { .kind = kind };
	va_list args;

	va_start(args, fmt);
	vsnprintf(error.text, sizeof(error.text), fmt, args);
	va_end(args);
	diag->error = error;
}

static const char *cure_for(int error)
{
	switch (error) {
	case ENOENT:
	case ENOTDIR:
		return "; check the path";
	case EACCES:
	case EPERM:
	case EROFS:
		return "; check its permissions, or choose another place";
	case ENOSPC:
	case EDQUOT:
	case EFBIG:
		return "; make room, or choose another place";
	default:
		return "";
	}
}

int pl_set_errno(struct pl_diag *diag, const char *path, const char *action)
{
	int error = errno;

	pl_set_error(diag, PL_ERROR_IO, "%s: cannot %s: %m%s", path, action, cure_for(error));
	return -error;
}

static const char *make_safe(struct pl_buffer *line, const char *text)
{
	pl_puts_safe(line, text);
	return line->failed || !*text ? "out of memory" : pl_buffer_string(line);
}

void pl_diag_print(struct pl_diag *diag, const char *prefix, const char *text)
{
	PL_SCOPED_BUFFER(line);

	if (!diag->stream)
		return;
	pl_progress_clear(diag);
	fprintf(diag->stream, "%s%s\n", prefix, make_safe(&line, text));
}

void pl_note(struct pl_diag *diag, const char *fmt, ...)
{
	PL_SCOPED_BUFFER(text);
	va_list args;

	if (diag->quiet)
		return;
	va_start(args, fmt);
	pl_vprintf(&text, fmt, args);
	va_end(args);
	pl_diag_print(diag, "perf-lite: ", pl_buffer_string(&text));
}

void pl_progress(struct pl_diag *diag, const char *stage, u64 done, u64 total)
{
	struct timespec clock;
	u64 now;

	if (diag->quiet || !diag->stream)
		return;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &clock);
	now = clock.tv_sec * 1000ULL + clock.tv_nsec / 1000000;
	if (!diag->progress.due)
		diag->progress.due = now + PROGRESS_DELAY_MS;
	if (now < diag->progress.due)
		return;
	diag->progress.due = now + PROGRESS_INTERVAL_MS;
	/* It asks each time, since a pager may take the terminal at any point. */
	if (!isatty(fileno(diag->stream)))
		return;
	diag->progress.shown = true;
	fprintf(diag->stream, "\rperf-lite: %s: %.0f%%\033[K", stage,
		100.0 * (double)done / (double)max(total, 1));
}

void pl_progress_clear(struct pl_diag *diag)
{
	if (diag->progress.shown)
		fputs("\r\033[K", diag->stream);
	diag->progress.shown = false;
}

int pl_diag_finish(struct pl_diag *diag, int err)
{
	const char *text = diag->error.text;

	pl_progress_clear(diag);
	if (err >= 0)
		return EXIT_SUCCESS;
	if (err == -ENOMEM)
		text = "out of memory";
	else if (!*text)
		text = strerror(-err);
	pl_diag_print(diag, "perf-lite: error: ", text);
	return err != -ENOMEM && diag->error.kind == PL_ERROR_USAGE ? PL_EXIT_USAGE : EXIT_FAILURE;
}
