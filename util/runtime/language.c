// SPDX-License-Identifier: GPL-2.0-only
#include "util/runtime/internal.h"

bool pl_is_stub(const char *jit_name)
{
	pl_for_each_runtime(runtime) {
		if (runtime->language && pl_matches_any(runtime->language->stubs, jit_name))
			return true;
	}
	return false;
}

bool pl_is_interpreter(const char *name)
{
	pl_for_each_runtime(runtime) {
		if (runtime->language && pl_matches_any(runtime->language->interpreters, name))
			return true;
	}
	return false;
}

static bool shows(const struct pl_signs *signs, const char *symbol, const char *file)
{
	return pl_matches_any(signs->symbols, symbol) || pl_matches_any(signs->files, file);
}

enum pl_activity pl_activity_of_code(const char *symbol, const char *file)
{
	pl_for_each_runtime(runtime) {
		if (!runtime->language)
			continue;
		if (shows(&runtime->language->collecting, symbol, file))
			return PL_ACTIVITY_COLLECTING;
		if (shows(&runtime->language->compiling, symbol, file))
			return PL_ACTIVITY_COMPILING;
	}
	return PL_ACTIVITY_OTHER;
}

enum pl_activity pl_activity_of_thread(const char *comm)
{
	pl_for_each_runtime(runtime) {
		if (!runtime->language)
			continue;
		if (pl_matches_any(runtime->language->collecting.threads, comm))
			return PL_ACTIVITY_COLLECTING;
		if (pl_matches_any(runtime->language->compiling.threads, comm))
			return PL_ACTIVITY_COMPILING;
	}
	return PL_ACTIVITY_OTHER;
}

bool pl_is_qualified(const char *jit_name)
{
	size_t length = strcspn(jit_name, "(");

	return memchr(jit_name, '.', length) || memmem(jit_name, length, ";::", strlen(";::"));
}
