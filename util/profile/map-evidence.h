/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that a recording says about which file a mapping was of.
 *
 * A build id in the MMAP record settles that. The ids in the header are weaker: perf reads them
 * by path when the recording ends, so they are wrong for a file that was replaced meanwhile. The
 * inodes and times of the mappings tell when that happened. Any thread may ask.
 */
#ifndef PL_PROFILE_MAP_EVIDENCE_H
#define PL_PROFILE_MAP_EVIDENCE_H

#include "util/machine/timeline.h"
#include "util/symbol/dso.h"

struct pl_map_evidence;

/* Returns NULL without memory. */
struct pl_map_evidence *pl_map_evidence_new(const struct pl_timeline *timeline);
void pl_map_evidence_free(struct pl_map_evidence *evidence);

/* The id that the header has for the kernel; it is empty if there is none. */
struct pl_build_id pl_map_evidence_kernel_id(const struct pl_map_evidence *evidence);
struct pl_mapped_file pl_map_evidence_file(const struct pl_map_evidence *evidence,
					   const struct pl_mapping *mapping);

#endif
