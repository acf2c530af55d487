/* SPDX-License-Identifier: GPL-2.0-only */
/* A sample's data_src in perf's words. */
#ifndef PL_OUTPUT_SCRIPT_DATA_SOURCE_H
#define PL_OUTPUT_SCRIPT_DATA_SOURCE_H

#include "util/base/buffer.h"

/* "|OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A" */
void pl_put_data_source(struct pl_buffer *out, u64 source);

#endif
