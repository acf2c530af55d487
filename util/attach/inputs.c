// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "util/attach/inputs.h"

int pl_spare_inputs(const struct pl_timeline *timeline, const char *path, struct pl_diag *diag)
{
	struct stat info;
	bool is_input;

	if (strcmp(path, "-") ? stat(path, &info) : fstat(STDOUT_FILENO, &info))
		return 0;
	is_input = pl_recording_has_file(timeline->rec, &info);
	pl_vec_for_each(source, &timeline->sources)
		is_input |= pl_is_same_file(&(*source)->stat, &info);
	if (is_input)
		return pl_fail_refused(diag,
				       "%s: the output is one of the inputs, which are never changed; choose another name with -o",
				       strcmp(path, "-") ? path : "<stdout>");
	return 0;
}
