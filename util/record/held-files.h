/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The programs and libraries that the recorded processes mapped, held open. Tools such as "go test"
 * delete a program as soon as it has run, and its names are only read when the recording ends.
 */
#ifndef PL_RECORD_HELD_FILES_H
#define PL_RECORD_HELD_FILES_H

#include <time.h>

#include "util/base/table.h"
#include "util/sample/record.h"

/* All zeroes is an empty set. */
struct pl_held_files {
	struct pl_pool seen;
	PL_VEC(int) fds;
};

/* Holds the file of @mmap if it can. The recording began at @start. Returns 0 or -ENOMEM. */
int pl_held_files_note(struct pl_held_files *files, const struct pl_mmap *mmap,
		       const struct timespec *start);
void pl_held_files_free(struct pl_held_files *files);

#endif
