// SPDX-License-Identifier: GPL-2.0-only
#include "util/attach/running.h"

bool pl_process_still_runs(const struct pl_timeline *timeline, const struct pl_process *process,
			   s32 *own_pid)
{
	const struct pl_thread *leader;
	char path[32], line[512];
	bool is_same = false;
	FILE *status;

	if (process->ended != UINT64_MAX)
		return false;
	leader = pl_timeline_thread(timeline, process->pid, PL_END_OF_TIME, NULL);
	snprintf(path, sizeof(path), "/proc/%d/status", process->pid);
	status = leader && leader->comm ? fopen(path, "re") : NULL;
	if (!status)
		return false;
	while (fgets(line, sizeof(line), status)) {
		line[strcspn(line, "\n")] = 0;
		if (pl_starts_with(line, "Name:\t"))
			is_same = !strcmp(line + strlen("Name:\t"), leader->comm);
		/* This line lists its pid in each namespace, with the innermost last. */
		if (is_same && own_pid && pl_starts_with(line, "NSpid:\t"))
			*own_pid = strtol(strrchr(line, '\t'), NULL, 10);
	}
	fclose(status);
	return is_same;
}
