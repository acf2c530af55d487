/* SPDX-License-Identifier: GPL-2.0-only */
/* The files data.0, data.1 and so on, which perf record --threads writes beside "data". */
#ifndef PL_DATA_PARTS_H
#define PL_DATA_PARTS_H

#include "util/base/diag.h"
#include "util/base/vec.h"

struct pl_parts {
	u32 *at;	/* their numbers, rising */
	size_t nr, capacity;
};

/* Lists the parts that lie beside the header's file @path. */
int pl_parts_find(struct pl_parts *parts, const char *path, struct pl_diag *diag);
/* perf numbers the parts from 0, so a gap is a part that was lost. */
void pl_parts_warn_of_gaps(const struct pl_parts *parts, const char *path, struct pl_diag *diag);

#endif
