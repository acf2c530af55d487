// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

#include "util/base/warnings.h"
#include "util/data/stream.h"

#define READ_SIZE	(128 * 1024)
#define PIPE_SIZE	(1 << 20)
#define GRACE_MS	2000

struct pl_stream {
	struct pl_file pipe;
	int signals;	/* gives SIGINT while that is blocked; else -1 */
	u64 end;	/* when to stop reading, once SIGINT has come */
};

u64 pl_stream_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

static sigset_t only_sigint(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	return set;
}

struct pl_stream *pl_stream_open(struct pl_file *pipe)
{
	struct pl_stream *stream = malloc(sizeof(*stream));
	sigset_t set = only_sigint();
	struct sigaction action;

	if (!stream)
		return NULL;
	*stream = (struct pl_stream){ .pipe = *pipe, .signals = -1, .end = PL_STREAM_FOREVER };
	pipe->path = NULL;
	/* A job in the background ignores SIGINT, and goes on ignoring it. */
	if (!sigaction(SIGINT, NULL, &action) && action.sa_handler == SIG_DFL)
		stream->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (stream->signals >= 0)
		sigprocmask(SIG_BLOCK, &set, NULL);
	/* A recorder that has to wait for room loses samples, so it gets what any user may have. */
	fcntl(stream->pipe.fd, F_SETPIPE_SZ, PIPE_SIZE);
	return stream;
}

/* Takes the SIGINT that is pending, if any, and lets the next one through. */
static void release_sigint(struct pl_stream *stream)
{
	sigset_t set = only_sigint();
	struct signalfd_siginfo info;

	if (stream->signals < 0)
		return;
	if (read(stream->signals, &info, sizeof(info)) > 0)
		stream->end = pl_stream_now() + GRACE_MS;
	close(stream->signals);
	stream->signals = -1;
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}

void pl_stream_close(struct pl_stream *stream)
{
	if (!stream)
		return;
	release_sigint(stream);
	pl_file_close(&stream->pipe);
	free(stream);
}

static int timeout_for(u64 deadline)
{
	if (deadline == PL_STREAM_FOREVER)
		return -1;
	return min(pl_sub_saturating(deadline, pl_stream_now()), INT32_MAX);
}

int pl_stream_read(struct pl_stream *stream, struct pl_buffer *bytes, u64 deadline,
		   struct pl_diag *diag)
{
	struct pollfd watched[] = {
		{ .fd = stream->pipe.fd, .events = POLLIN },
		{ .fd = stream->signals, .events = POLLIN },
	};
	u8 *room = pl_buffer_room(bytes, READ_SIZE);
	ssize_t got;

	if (!room)
		return -ENOMEM;
	if (poll(watched, ARRAY_SIZE(watched), timeout_for(min(deadline, stream->end))) < 0)
		return errno == EINTR ? 1 : pl_fail_errno(diag, stream->pipe.path, "read");
	if (watched[1].revents)
		release_sigint(stream);
	/* What a writer left in the pipe is read to its end, however slow we have been. */
	if (!(watched[0].revents & POLLHUP) && !timeout_for(stream->end)) {
		pl_warn(diag, PL_WARN_STREAM_INTERRUPTED,
			"%s: its writer had not finished two seconds after the interrupt, so later samples are left out; interrupt the recorder instead",
			stream->pipe.path);
		return 0;
	}
	if (!watched[0].revents)
		return 1;
	got = read(stream->pipe.fd, room, READ_SIZE);
	if (got < 0 && errno != EINTR && errno != EAGAIN)
		return pl_fail_errno(diag, stream->pipe.path, "read");
	if (got > 0)
		bytes->size += got;
	return got != 0;
}

bool pl_stream_was_interrupted(const struct pl_stream *stream)
{
	return stream->end != PL_STREAM_FOREVER;
}
