// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/attach/file-names.h"
#include "util/base/file.h"

static bool has_numbered_name(const char *path, const char *prefix, const char *suffix, s32 *pid)
{
	const char *name = pl_basename(path);
	unsigned long number;
	char *end;

	if (!pl_starts_with(name, prefix) || !isdigit((u8)name[strlen(prefix)]))
		return false;
	number = strtoul(name + strlen(prefix), &end, 10);
	*pid = number;
	/* Some runtimes add a part of their own: jit-PID-NAME.dump. */
	return number <= INT32_MAX &&
	       (*end == '-' ? pl_ends_with(end, suffix) : !strcmp(end, suffix));
}

/* JavaScriptCore's is jit-TID-PID-XXXXXX, from mkstemp(), and has no extension. */
static bool has_temporary_name(const char *path, s32 *pid)
{
	char tid[11], number[10], letters[7];
	const char *name = pl_basename(path);
	int end = 0;

	if (sscanf(name, "jit-%10[0-9]-%9[0-9]-%6[A-Za-z0-9]%n", tid, number, letters, &end) != 3)
		return false;
	*pid = strtol(number, NULL, 10);
	return strlen(letters) == sizeof(letters) - 1 &&
	       (!name[end] || !strcmp(name + end, " (deleted)"));
}

bool pl_is_dump_name(const char *path, s32 *pid)
{
	return has_numbered_name(path, "jit-", ".dump", pid) ||
	       has_numbered_name(path, "jit-", ".dump (deleted)", pid) ||
	       has_temporary_name(path, pid);
}

bool pl_is_map_name(const char *path, s32 *pid)
{
	return has_numbered_name(path, "perf-", ".map", pid);
}
