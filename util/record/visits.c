// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/synthesize.h"
#include "util/record/visits.h"

static const struct pl_runtime *find_attachable(char *mappings)
{
	while (mappings) {
		const char *path = strchr(strsep(&mappings, "\n"), '/');
		const struct pl_runtime *runtime = path ? pl_runtime_of_file(path) : NULL;

		if (runtime && runtime->attach)
			return runtime;
	}
	return NULL;
}

int pl_visits_start(struct pl_visits *visits, const struct pl_id_list *threads,
		    struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(text);
	s32 last_pid = 0;

	pl_vec_for_each(tid, threads) {
		struct pl_runtime_visit entry;
		s32 pid = pl_pid_of_thread(*tid);

		if (!pid || pid == last_pid)
			continue;
		last_pid = pid;
		entry.runtime = find_attachable(pl_sysfs_read(&text, "/proc/%d/maps", *tid));
		if (!entry.runtime)
			continue;
		if (pl_vec_reserve(&visits->list, visits->list.nr + 1))
			return -ENOMEM;
		entry.visit = entry.runtime->attach(pid, diag);
		if (entry.visit)
			visits->list.at[visits->list.nr++] = entry;
	}
	return pl_buffer_status(&text);
}

void pl_visits_end(struct pl_visits *visits, bool keep_dumps)
{
	pl_vec_for_each(entry, &visits->list)
		entry->runtime->detach(entry->visit, keep_dumps);
	pl_vec_free(&visits->list);
}
