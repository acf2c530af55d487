/* SPDX-License-Identifier: GPL-2.0-only */
/* The ids that tie a recording to the very files that ran. */
#ifndef PL_SYMBOL_BUILD_ID_H
#define PL_SYMBOL_BUILD_ID_H

#include <limits.h>

#include "util/sample/record.h"

/* Longer ids are cut, as perf cuts them. */
struct pl_build_id pl_build_id_from(const void *bytes, size_t size);
/* These two return an empty id if they find none. */
struct pl_build_id pl_build_id_in_notes(const void *bytes, size_t size, bool swap);
struct pl_build_id pl_running_kernel_id(void);
/* Older recordings pad short ids with zeroes, so sizes do not count. */
bool pl_build_id_equal(const struct pl_build_id *a, const struct pl_build_id *b);

struct pl_build_id_text {
	char text[2 * PL_BUILD_ID_SIZE + 1];
};

struct pl_build_id_text pl_build_id_hex(const struct pl_build_id *id);

/*
 * The folder of perf's build-id cache, for readers and writers alike: @chosen, else
 * $PERF_BUILDID_DIR, else $HOME/.debug. An empty string counts as not given. Returns false if
 * there is no cache, because none of them is given or the folder is /dev/null.
 */
bool pl_build_id_cache_dir(const char *chosen, char dir[PATH_MAX]);

#endif
