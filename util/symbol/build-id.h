/* SPDX-License-Identifier: GPL-2.0-only */
/* The ids that tie a recording to the very files that ran. */
#ifndef PL_SYMBOL_BUILD_ID_H
#define PL_SYMBOL_BUILD_ID_H

#include "util/sample/record.h"

/* Longer ids are cut, as perf cuts them. */
struct pl_build_id pl_build_id_from(const void *bytes, size_t size);
/* From its notes; empty if they cannot be read. */
struct pl_build_id pl_running_kernel_id(void);
/* Older recordings pad short ids with zeroes, so sizes do not count. */
bool pl_build_id_equal(const struct pl_build_id *a, const struct pl_build_id *b);

struct pl_build_id_text {
	char text[2 * PL_BUILD_ID_SIZE + 1];
};

struct pl_build_id_text pl_build_id_hex(const struct pl_build_id *id);

#endif
