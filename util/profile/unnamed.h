/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which files left native frames without names, and why. A sample counts if its own address has no
 * name, or if a caller lies in a file that could not be used at all. Callers in stripped files do
 * not count, since nearly every stack passes through a stripped system library.
 */
#ifndef PL_PROFILE_UNNAMED_H
#define PL_PROFILE_UNNAMED_H

#include "util/base/table.h"
#include "util/profile/frames.h"

/* All zeroes is an empty one. One thread at a time may use it. */
struct pl_unnamed {
	struct pl_table by_dso;
	bool lacked_memory;
};

/* Counts a sample against the file of @frame, which has no symbol. */
void pl_unnamed_count(struct pl_unnamed *unnamed, const struct pl_frame *frame);
void pl_unnamed_add(struct pl_unnamed *total, const struct pl_unnamed *part);

static inline void pl_unnamed_free(struct pl_unnamed *unnamed)
{
	pl_table_free(&unnamed->by_dso);
}

/*
 * Warns of the worst files, each with its cause and cure, until less than 1% of @nr_samples is
 * left unexplained. With -v it warns of all.
 */
void pl_warn_of_unnamed(const struct pl_unnamed *unnamed, struct pl_map_dsos *maps, u64 nr_samples,
			struct pl_diag *diag);

#endif
