/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that runtimes give their dumps and maps. */
#ifndef PL_ATTACH_FILE_NAMES_H
#define PL_ATTACH_FILE_NAMES_H

#include "util/base/types.h"

/* Whether @path has such a name, and the pid in it. */
bool pl_is_dump_name(const char *path, s32 *pid);
bool pl_is_map_name(const char *path, s32 *pid);

#endif
