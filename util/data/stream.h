/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads a recording from a pipe, in a way that Ctrl-C does not lose it.
 *
 * Ctrl-C goes to the whole pipeline, and the recorder answers it by writing its last records. So
 * the first SIGINT does not end this process: the stream then ends when its writer closes it, or
 * after two seconds. A second SIGINT has its usual effect.
 */
#ifndef PL_DATA_STREAM_H
#define PL_DATA_STREAM_H

#include "util/base/file.h"

struct pl_stream;

/*
 * Takes over @pipe, and returns NULL without memory. It blocks SIGINT, so no other thread may be
 * running.
 */
struct pl_stream *pl_stream_open(struct pl_file *pipe);
void pl_stream_close(struct pl_stream *stream);

#define PL_STREAM_FOREVER UINT64_MAX

/* Milliseconds on the clock that deadlines go by. */
u64 pl_stream_now(void);

/*
 * Appends what has come to @bytes, and waits for something until @deadline. Returns 1 while the
 * stream lasts, even if nothing came; 0 at its end; or an error.
 */
int pl_stream_read(struct pl_stream *stream, struct pl_buffer *bytes, u64 deadline,
		   struct pl_diag *diag);

/* Whether SIGINT came, so that the stream may end in the middle of a record. */
bool pl_stream_was_interrupted(const struct pl_stream *stream);

#endif
