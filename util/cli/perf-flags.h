/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every flag of perf 6.12, for the commands that we share with it. The parser refers the user to
 * perf for those that a command's own table lacks, so adding an option changes nothing here.
 */
#ifndef PL_CLI_PERF_FLAGS_H
#define PL_CLI_PERF_FLAGS_H

#include "util/base/types.h"

struct pl_perf_flag {
	const char *name;
	char letter;	/* or 0 */
};

/*
 * The list ends with a NULL name. It is empty for a command that perf does not have, and for one
 * of which we take every flag, such as evlist and archive.
 */
const struct pl_perf_flag *pl_perf_flags(const char *command);

#endif
