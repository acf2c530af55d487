/* SPDX-License-Identifier: GPL-2.0-only */
/* Who reads and writes which offsets of a cache line, from which CPUs. */
#ifndef PL_OUTPUT_MEM_SHARING_H
#define PL_OUTPUT_MEM_SHARING_H

#include "util/hist/mem-lines.h"

/* Appends comment lines, unless the line with this @number stayed with one thread and CPU. */
int pl_put_sharing(struct pl_buffer *out, const struct pl_lines *lines, u32 number);

#endif
