// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "util/base/file.h"
#include "util/runtime/internal.h"

#define RUNTIME_ADDRESS(name) &pl_runtime_##name,

const struct pl_runtime *const pl_runtimes[] = {
	PL_RUNTIMES(RUNTIME_ADDRESS)
	NULL
};

static bool matches_any(const char *const *patterns, const char *text)
{
	for (; patterns && *patterns; patterns++) {
		if (!fnmatch(*patterns, text, 0))
			return true;
	}
	return false;
}

const struct pl_runtime *pl_runtime_of_file(const char *path)
{
	const char *name = pl_basename(path);

	pl_for_each_runtime(runtime) {
		if (matches_any(runtime->files, name))
			return runtime;
	}
	return NULL;
}

const struct pl_runtime *pl_runtime_of_comm(const char *comm)
{
	pl_for_each_runtime(runtime) {
		if (matches_any(runtime->comms, comm))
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
