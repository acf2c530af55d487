/* SPDX-License-Identifier: GPL-2.0-only */
/* Who reads and writes which offsets of a cache line, from which CPUs. */
#ifndef PL_OUTPUT_MEM_SHARING_H
#define PL_OUTPUT_MEM_SHARING_H

#include "util/hist/mem-lines.h"

/* Appends comment lines, unless the line with this @number stayed with one thread and CPU. */
int pl_put_sharing(struct pl_buffer *out, const struct pl_lines *lines, u32 number);

/* Writes numbers, which must come in rising order, as "0-3,8". All zeroes is a fresh one. */
struct pl_number_list {
	bool has_any;
	s64 first, last;	/* of the run that is not written yet */
};

void pl_number_list_add(struct pl_buffer *out, struct pl_number_list *list, s64 number);
void pl_number_list_end(struct pl_buffer *out, struct pl_number_list *list);

#endif
