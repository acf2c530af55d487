/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether a recorded process is still there on this machine. */
#ifndef PL_ATTACH_RUNNING_H
#define PL_ATTACH_RUNNING_H

#include "util/machine/timeline.h"

/*
 * True if the recording did not see @process end, and its pid still has the name that it had.
 * Then *@own_pid, if given, becomes the pid that it has in its own pid namespace.
 */
bool pl_process_still_runs(const struct pl_timeline *timeline, const struct pl_process *process,
			   s32 *own_pid);

#endif
