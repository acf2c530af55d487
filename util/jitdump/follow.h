/* SPDX-License-Identifier: GPL-2.0-only */
/* A dump or a map that its process is still writing. */
#ifndef PL_JITDUMP_FOLLOW_H
#define PL_JITDUMP_FOLLOW_H

#include "util/jitdump/source.h"

/*
 * As pl_jit_source_open(), but a dump remembers where its records ended. If a descriptor can be
 * spared, the file is held, so that it can still be read once it is deleted.
 */
int pl_jit_source_follow(struct pl_jit_source **result, const char *path, struct pl_diag *diag);

/*
 * Adds the functions that were appended to the followed dump at @path, and returns 1. Every pointer
 * to one of its functions is then void, and so is every struct pl_jit_reader that has read it.
 * Returns 0, and changes nothing, if the file must be opened anew: it has been replaced, or it is a
 * perf map, which some runtimes write afresh each time. The only error is -ENOMEM.
 */
int pl_jit_source_index_more(struct pl_jit_source *source, const char *path);

/*
 * Brings *@source up to date with the file at @path, which is its ->path or its ->held_path. If
 * pl_jit_source_index_more() cannot, a new source takes its place, and the old one is freed.
 */
int pl_jit_source_update(struct pl_jit_source **source, const char *path, struct pl_diag *diag);

#endif
