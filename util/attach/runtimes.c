// SPDX-License-Identifier: GPL-2.0-only
#include "util/attach/runtimes.h"

const struct pl_runtime *pl_recorded_runtime(const struct pl_process *process)
{
	const struct pl_runtime *runtime = pl_runtime_of_process(process);

	if (!runtime && process->comm)
		runtime = pl_runtime_of_comm(process->comm);
	return runtime;
}
