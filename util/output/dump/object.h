/* SPDX-License-Identifier: GPL-2.0-only */
/* The file that a sample's address lies in, and what perf calls it. */
#ifndef PL_OUTPUT_DUMP_OBJECT_H
#define PL_OUTPUT_DUMP_OBJECT_H

#include "util/machine/timeline.h"

/* @cpumode says whose address it is. NULL if no mapping has it. */
const struct pl_mapping *pl_object_at(const struct pl_timeline *timeline, unsigned int cpumode,
				      s32 pid, u64 addr, struct pl_moment moment);

/* Raw text: the mapping's own name, or one that is made up in @storage. */
const char *pl_object_name(const struct pl_mapping *mapping, struct pl_buffer *storage);

#endif
