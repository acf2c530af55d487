/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds out in a child process which inputs a library that trusts its input can bear. */
#ifndef PL_OUTPUT_DUMP_REHEARSE_H
#define PL_OUTPUT_DUMP_REHEARSE_H

#include "util/base/types.h"

/*
 * Calls @attempt for each index below @nr, and sets @survived for those at which it neither
 * crashed nor hung. After many failures it gives up on the rest. If no process can be
 * started, the rest count as survived. Nothing that @attempt does reaches the caller.
 */
void pl_rehearse(void (*attempt)(void *context, size_t index), void *context, size_t nr,
		 bool *survived);

#endif
