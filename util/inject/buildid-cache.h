/* SPDX-License-Identifier: GPL-2.0-only */
/* perf's build-id cache, where perf archive finds files. */
#ifndef PL_INJECT_BUILDID_CACHE_H
#define PL_INJECT_BUILDID_CACHE_H

#include "util/base/diag.h"
#include "util/sample/record.h"

/* Enters the file at the absolute @path into the cache at @dir. */
int pl_buildid_cache_add(const char *dir, const char *path, const struct pl_build_id *id,
			 struct pl_diag *diag);
/*
 * Enters a copy of the file at @source, which a recording calls @name. @role is perf's name for it
 * in the entry: "elf", "debug", "vdso" or "kallsyms".
 */
int pl_buildid_cache_copy(const char *dir, const char *name, const struct pl_build_id *id,
			  const char *role, const char *source, struct pl_diag *diag);

#endif
