/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The mappings that inject adds to a recording. They are gathered first, because which of them
 * need their anchor (see packing.h) mapped before them depends on their order in time.
 */
#ifndef PL_INJECT_MAPPINGS_H
#define PL_INJECT_MAPPINGS_H

#include "util/data/writer.h"
#include "util/inject/packing.h"

/* By whom and when a mapping is made, and before which record of the file it stands. */
struct pl_occasion {
	s32 tid;
	u64 time, offset;
};

static inline struct pl_occasion pl_just_after(const struct pl_mapping *mapping)
{
	return (struct pl_occasion){
		.tid = mapping->tid,
		.time = mapping->moment.time,
		.offset = mapping->moment.offset + mapping->record_size,
	};
}

struct pl_new_mappings;

/* The packs must be written. NULL without memory. */
struct pl_new_mappings *pl_new_mappings_new(const struct pl_packing *packing);
void pl_new_mappings_free(struct pl_new_mappings *mappings);

/* Maps @use, which lasts @until then. A function that was not kept is passed over. */
int pl_new_mappings_add(struct pl_new_mappings *mappings, const struct pl_use_key *use, u64 until,
			struct pl_occasion when);
/* Adds all of them to @edits, as MMAP2 records or as MMAP ones. */
int pl_new_mappings_write(struct pl_new_mappings *mappings, bool use_mmap2, struct pl_edits *edits);

#endif
