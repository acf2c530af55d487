/* SPDX-License-Identifier: GPL-2.0-only */
/* What this folder's files share. */
#ifndef PL_DATA_INTERNAL_H
#define PL_DATA_INTERNAL_H

#include <time.h>

#include "util/data/recording.h"
#include "util/data/walk.h"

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

/* A file's time tells when its recording ended. For a pipe, that is when its last bytes came. */
static inline void pl_recording_touch(struct pl_recording *rec)
{
	clock_gettime(CLOCK_REALTIME, &rec->file.stat.st_mtim);
}

/* Warns, the first time only, that this PL_RECORD_TEXT is passed over. */
void pl_recording_warn_of_text(struct pl_recording *rec, const struct pl_record *text,
			       struct pl_diag *diag);

/* Turns the -EBADMSG that ended @walk into ->damage, or a warning if perf was killed. */
int pl_recording_note_damage(struct pl_recording *rec, const struct pl_walk *walk, int err,
			     struct pl_diag *diag);

#endif
