// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/data/parts.h"
#include "util/sample/describe.h"

#define MAX_DIGITS 9

/* The N of a name that is exactly "BASE.N"; or -1. */
static long part_number(const char *name, const char *base)
{
	const char *digits;
	size_t nr;

	if (!pl_starts_with(name, base) || name[strlen(base)] != '.')
		return -1;
	digits = name + strlen(base) + 1;
	nr = strspn(digits, "0123456789");
	if (!nr || nr > MAX_DIGITS || digits[nr] || (nr > 1 && *digits == '0'))
		return -1;
	return strtol(digits, NULL, 10);
}

int pl_parts_find(struct pl_parts *parts, const char *path, struct pl_diag *diag)
{
	char *folder __autofree = pl_dirname(path);
	struct dirent **entries;
	int nr, err = 0;

	if (!folder)
		return -ENOMEM;
	nr = scandir(folder, &entries, NULL, versionsort);
	if (nr < 0)
		return pl_fail_errno(diag, folder, "list the folder");
	for (int i = 0; i < nr; i++) {
		long number = part_number(entries[i]->d_name, pl_basename(path));

		if (number >= 0)
			err = err ?: pl_vec_push(parts, number);
		free(entries[i]);
	}
	free(entries);
	return err;
}

void pl_parts_warn_of_gaps(const struct pl_parts *parts, const char *path, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(text);
	struct pl_range_list gaps = { .out = &text };
	u32 next = 0;

	pl_vec_for_each(number, parts) {
		if (*number > next)
			pl_range_list_add(&gaps, next, *number - 1);
		next = *number + 1;
	}
	pl_range_list_end(&gaps);
	if (next != parts->nr)
		pl_warn(diag, PL_WARN_PART_MISSING,
			"%s.%s: missing, so the samples of some CPUs are left out; copy the whole folder again",
			path, pl_buffer_string(&text));
}
