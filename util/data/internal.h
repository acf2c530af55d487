/* SPDX-License-Identifier: GPL-2.0-only */
/* What this folder's files share. */
#ifndef PL_DATA_INTERNAL_H
#define PL_DATA_INTERNAL_H

#include "util/data/recording.h"
#include "util/data/walk.h"

/* A compressed recording may unpack to this many times its size, plus PL_UNPACK_SLACK. */
#define PL_MAX_UNPACK_RATIO	2000
#define PL_UNPACK_SLACK		(64 << 20)

struct pl_flat_copy {
	struct pl_file file;
	PL_VEC(struct pl_origin) origins;
	struct pl_pool paths;
};

/*
 * Switches the recording to a temporary copy with compressed records unpacked, stray text left
 * out and a directory's files appended. Offsets stay as they were up to the first such change.
 */
int pl_recording_flatten(struct pl_recording *rec, struct pl_diag *diag);

static inline bool pl_needs_flattening(u32 type)
{
	return pl_record_is_compressed(type) || type == PL_RECORD_TEXT;
}

/* Turns the -EBADMSG that ended @walk into ->damage, or a warning if perf was killed. */
int pl_recording_note_damage(struct pl_recording *rec, const struct pl_walk *walk, int err,
			     struct pl_diag *diag);

#endif
