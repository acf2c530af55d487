/* SPDX-License-Identifier: GPL-2.0-only */
/* The changes to a recording that make stock perf see the packs. */
#ifndef PL_INJECT_MERGE_H
#define PL_INJECT_MERGE_H

#include "util/data/writer.h"
#include "util/inject/packing.h"

/* @packing must be written. Old perfs, whose files have no MMAP2, get MMAP records. */
int pl_merge_packs(const struct pl_packing *packing, bool use_mmap2, struct pl_edits *edits,
		   struct pl_diag *diag);

#endif
