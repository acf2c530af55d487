/* SPDX-License-Identifier: GPL-2.0-only */
/* The lines of source files, each read once. */
#ifndef PL_OUTPUT_ANNOTATE_SOURCE_TEXT_H
#define PL_OUTPUT_ANNOTATE_SOURCE_TEXT_H

#include "util/base/table.h"

/* All zeroes is an empty one. */
struct pl_source_texts {
	const char *symfs;	/* tried first; or NULL */
	/* private */
	struct pl_pool paths;
	PL_VEC(struct pl_source_text) files;	/* by their paths' numbers */
};

/* Raw, and without space at either end. Empty if the file or the line is missing. 0 or -ENOMEM. */
int pl_source_line(struct pl_source_texts *texts, const char *path, u32 line,
		   struct pl_bytes *text);
void pl_source_texts_free(struct pl_source_texts *texts);

#endif
