/* SPDX-License-Identifier: GPL-2.0-only */
/* The memory of a kernel, in /proc/kcore or in the copy that "perf record --kcore" makes. */
#ifndef PL_SYMBOL_KCORE_H
#define PL_SYMBOL_KCORE_H

#include "util/symbol/image.h"

#define PL_HOST_KCORE "/proc/kcore"

/* Appends up to @size bytes from @address on. Returns 1, 0 if they are not there, or -ENOMEM. */
int pl_kcore_read(const struct pl_image *kcore, u64 address, u64 size, struct pl_buffer *out);

#endif
