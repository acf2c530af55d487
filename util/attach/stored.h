/* SPDX-License-Identifier: GPL-2.0-only */
/* The dumps and maps that a recording carries itself, and which processes they describe. */
#ifndef PL_ATTACH_STORED_H
#define PL_ATTACH_STORED_H

#include "util/attach/attach.h"

/* Appends the contents of a PL_SECTION_JIT_OWNERS for @timeline. Returns 0 or -ENOMEM. */
int pl_store_owners(const struct pl_timeline *timeline, struct pl_buffer *out);

/* Whether @owner's process still runs, and so may yet write what a copy of its file would lack. */
bool pl_jit_file_may_grow(const struct pl_timeline *timeline, const struct pl_jit_owner *owner);

#endif
