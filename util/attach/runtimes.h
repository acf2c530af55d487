/* SPDX-License-Identifier: GPL-2.0-only */
/* Which runtime a recorded process ran. */
#ifndef PL_ATTACH_RUNTIMES_H
#define PL_ATTACH_RUNTIMES_H

#include "util/machine/timeline.h"
#include "util/runtime/runtime.h"

/* As pl_runtime_of_process(), but failing that it goes by the name. Returns NULL for none. */
const struct pl_runtime *pl_recorded_runtime(const struct pl_process *process);

#endif
