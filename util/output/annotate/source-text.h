/* SPDX-License-Identifier: GPL-2.0-only */
/* The lines of source files. Each file is read once. A set belongs to one thread. */
#ifndef PL_OUTPUT_ANNOTATE_SOURCE_TEXT_H
#define PL_OUTPUT_ANNOTATE_SOURCE_TEXT_H

#include "util/base/buffer.h"

struct pl_source_texts;

/* Files are looked for under @symfs first, unless it is NULL. Returns NULL for lack of memory. */
struct pl_source_texts *pl_source_texts_new(const char *symfs);
void pl_source_texts_free(struct pl_source_texts *texts);

/*
 * Sets @text to a line of the file at @path, without space at either end; it is empty if the file
 * or the line is missing. Returns 0 or -ENOMEM.
 *
 * A line table may hold only the tail of a path. If @function, the name of the function that the
 * line is from, holds a whole path as V8's names do, the start of that path completes the tail.
 */
int pl_source_line(struct pl_source_texts *texts, const char *path, u32 line, const char *function,
		   struct pl_bytes *text);
/* The same, but all of the line up to its end. ->data is NULL only if the line is missing. */
int pl_source_whole_line(struct pl_source_texts *texts, const char *path, u32 line,
			 const char *function, struct pl_bytes *text);
/* Cuts a line that is too long to show. Returns the mark to print after it, which may be empty. */
const char *pl_source_shorten(struct pl_bytes *text);

#endif
