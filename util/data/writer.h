/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a scanned recording again, in either form, with some records added or replaced. */
#ifndef PL_DATA_WRITER_H
#define PL_DATA_WRITER_H

#include "util/base/outfile.h"
#include "util/data/recording.h"

struct pl_edit {
	u64 offset;
	u64 removed;		/* bytes of the input, from ->offset */
	size_t start, size;	/* what comes in their place, in pl_edits.bytes */
};

/* Edits may come in any order; those at one offset stay in theirs, insertions first. */
struct pl_edits {
	PL_VEC(struct pl_edit) list;
	struct pl_buffer bytes;
	struct pl_buffer build_ids;	/* HEADER_BUILD_ID records to add */
};

/* Takes what was appended to ->bytes since @start. */
int pl_edits_add(struct pl_edits *edits, u64 offset, u64 removed, size_t start);
void pl_edits_free(struct pl_edits *edits);

/*
 * Everything else is copied as it is, except that compressed records give way
 * to their contents. Brings the recording's features in line with the output.
 */
int pl_recording_write(struct pl_recording *rec, struct pl_edits *edits, struct pl_outfile *out,
		       bool as_pipe, struct pl_diag *diag);

#endif
