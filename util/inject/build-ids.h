/* SPDX-License-Identifier: GPL-2.0-only */
/* Adding the build ids of a recording's files, so that they can be told from other builds. */
#ifndef PL_INJECT_BUILD_IDS_H
#define PL_INJECT_BUILD_IDS_H

#include "util/data/writer.h"
#include "util/machine/timeline.h"

struct pl_build_id_options {
	bool in_header, all_in_header;		/* of the files that were hit, or of all */
	bool in_mappings, all_in_mappings;	/* the first drops the mappings that were not hit */
	const char *known;			/* "ID PATH,ID PATH"; or NULL */
};

/* Either may be NULL. */
struct pl_build_id_places {
	const char *symfs, *cache_dir;
};

static inline bool pl_wants_build_ids(const struct pl_build_id_options *options)
{
	return options->in_header || options->all_in_header || options->in_mappings ||
	       options->all_in_mappings;
}

/*
 * Adds the changes to @edits. It leaves alone any record that is replaced there already. If the
 * recording has stack dumps, the timeline must have had its code added.
 */
int pl_inject_build_ids(const struct pl_timeline *timeline,
			const struct pl_build_id_options *options,
			const struct pl_build_id_places *places, struct pl_edits *edits,
			struct pl_diag *diag);

/* Appends the entry of a file to the edits' ->build_ids. Returns 0, -ENOMEM or -E2BIG. */
int pl_edits_add_build_id(struct pl_edits *edits, const char *path, const struct pl_build_id *id,
			  u16 cpumode);

#endif
