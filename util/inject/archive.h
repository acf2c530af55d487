/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * perf archive's file: a piece of a build-id cache, as a tar.bz2. Unpacked into the cache of
 * another machine, it lets perf and perf-lite name, unwind and annotate a recording there. tar does
 * the packing.
 */
#ifndef PL_INJECT_ARCHIVE_H
#define PL_INJECT_ARCHIVE_H

#include "util/data/recording.h"

/*
 * Archives the files that the samples of @rec hit, which is open and not yet scanned. With
 * @with_recording, the recording goes in too.
 */
int pl_archive(struct pl_recording *rec, bool with_recording, struct pl_diag *diag);

/* @path may be NULL if the current folder holds just one archive. */
int pl_archive_unpack(const char *path, struct pl_diag *diag);

#endif
