// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>
#include <unistd.h>

#include "util/base/diag.h"
#include "util/base/text.h"

#define PROGRESS_DELAY_MS	500
#define PROGRESS_INTERVAL_MS	100

void pl_set_error(struct pl_diag *diag, const char *fmt, ...)
{
	char text[sizeof(diag->error)];	/* the old message may be an argument */
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	memcpy(diag->error, text, strlen(text) + 1);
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

	pl_set_error(diag, "%s: cannot %s: %m%s", path, action, cure_for(error));
	return -error;
}

static void print_line(struct pl_diag *diag, const char *prefix, const char *text)
{
	PL_SCOPED_BUFFER(line);

	if (!diag->stream)
		return;
	pl_progress_clear(diag);
	pl_puts_safe(&line, text);
	fprintf(diag->stream, "%s%s\n", prefix,
		line.failed || !*text ? "out of memory" : pl_buffer_string(&line));
}

static __printf(3, 0) void print_formatted(struct pl_diag *diag, const char *prefix,
					   const char *fmt, va_list args)
{
	PL_SCOPED_BUFFER(text);

	pl_vprintf(&text, fmt, args);
	print_line(diag, prefix, pl_buffer_string(&text));
}

void pl_warn(struct pl_diag *diag, const char *fmt, ...)
{
	va_list args;

	diag->nr_warnings++;
	va_start(args, fmt);
	print_formatted(diag, "perf-lite: warning: ", fmt, args);
	va_end(args);
}

void pl_note(struct pl_diag *diag, const char *fmt, ...)
{
	va_list args;

	if (diag->quiet)
		return;
	va_start(args, fmt);
	print_formatted(diag, "perf-lite: ", fmt, args);
	va_end(args);
}

void pl_progress(struct pl_diag *diag, const char *stage, u64 done, u64 total)
{
	struct timespec clock;
	u64 now;

	if (diag->quiet || !diag->stream)
		return;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &clock);
	now = clock.tv_sec * 1000ULL + clock.tv_nsec / 1000000;
	if (!diag->progress_due)
		diag->progress_due = isatty(fileno(diag->stream)) ? now + PROGRESS_DELAY_MS : ~0ULL;
	if (now < diag->progress_due)
		return;
	diag->progress_due = now + PROGRESS_INTERVAL_MS;
	diag->progress_shown = true;
	fprintf(diag->stream, "\rperf-lite: %s: %.0f%%\033[K", stage,
		100.0 * (double)done / (double)max(total, 1));
}

void pl_progress_clear(struct pl_diag *diag)
{
	if (diag->progress_shown)
		fputs("\r\033[K", diag->stream);
	diag->progress_shown = false;
}

int pl_diag_finish(struct pl_diag *diag, int err)
{
	pl_progress_clear(diag);
	if (err >= 0)
		return EXIT_SUCCESS;
	print_line(diag, "perf-lite: error: ",
		   err != -ENOMEM && diag->error[0] ? diag->error :
		   err == -ENOMEM ? "out of memory" : strerror(-err));
	return EXIT_FAILURE;
}
