/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds out in a child process which inputs a library that trusts its input can bear. */
#ifndef PL_BASE_TRIAL_H
#define PL_BASE_TRIAL_H

#include "util/base/diag.h"

/*
 * Calls @attempt for each index below @nr, and sets @survived for those at which it neither
 * crashed nor hung. After many failures it gives up on the rest. Nothing that @attempt
 * does reaches the caller. Returns 0, or an error if no process can be started.
 */
int pl_try_in_child(void (*attempt)(void *context, size_t index), void *context, size_t nr,
		    bool *survived, struct pl_diag *diag);

#endif
