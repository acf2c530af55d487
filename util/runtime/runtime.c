// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "util/base/file.h"
#include "util/machine/timeline.h"
#include "util/runtime/internal.h"

#define RUNTIME_ADDRESS(name) (&PL_RUNTIME_NAME(name))

const struct pl_runtime *const pl_runtimes[] = {
	PL_RUNTIMES(RUNTIME_ADDRESS),
	NULL
};

bool pl_matches_any(const char *const *patterns, const char *text)
{
	for (; patterns && *patterns; patterns++) {
		/* Most patterns fail at their first character, and fnmatch() is slow to start. */
		if ((**patterns == *text || strchr("*?[\\", **patterns)) &&
		    !fnmatch(*patterns, text, 0))
			return true;
	}
	return false;
}

const struct pl_runtime *pl_runtime_of_file(const char *path)
{
	const char *name = pl_basename(path);

	pl_for_each_runtime(runtime) {
		if (pl_matches_any(runtime->files, name))
			return runtime;
	}
	return NULL;
}

bool pl_runtime_is_too_old(const struct pl_runtime *runtime, const char *path)
{
	return pl_matches_any(runtime->old_files, pl_basename(path));
}

const struct pl_runtime *pl_runtime_of_process(const struct pl_process *process)
{
	for (; process; process = process->is_fork ? process->before : NULL) {
		pl_vec_for_each(region, &process->mappings.regions) {
			const struct pl_mapping *mapping = region->value;
			const struct pl_runtime *runtime;

			runtime = mapping->kind == PL_MAPPING_FILE ?
				  pl_runtime_of_file(mapping->name) : NULL;
			if (runtime)
				return runtime;
		}
	}
	return NULL;
}

const struct pl_runtime *pl_runtime_of_comm(const char *comm)
{
	pl_for_each_runtime(runtime) {
		if (pl_matches_any(runtime->comms, comm))
			return runtime;
	}
	return NULL;
}

const struct pl_interpreter *pl_interpreter_named(const char *name)
{
	pl_for_each_runtime(runtime) {
		if (runtime->interpreter && !strcmp(runtime->interpreter->name, name))
			return runtime->interpreter;
	}
	return NULL;
}
