// SPDX-License-Identifier: GPL-2.0-only
#include "util/attach/runtimes.h"

const struct pl_runtime *pl_recorded_runtime(const struct pl_process *process)
{
	const struct pl_runtime *runtime = NULL;

	pl_vec_for_each(region, &process->family->mappings.regions) {
		const struct pl_mapping *mapping = region->value;

		if (!runtime && mapping->kind == PL_MAPPING_FILE)
			runtime = pl_runtime_of_file(mapping->name);
	}
	if (!runtime && process->comm)
		runtime = pl_runtime_of_comm(process->comm);
	return runtime;
}
