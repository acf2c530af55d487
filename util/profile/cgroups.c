// SPDX-License-Identifier: GPL-2.0-only
#include "util/profile/cgroups.h"

struct cgroup {
	u64 id;
	const char *name;
};

int pl_cgroups_note(struct pl_cgroups *cgroups, struct pl_recording *rec,
		    const struct pl_record *record, struct pl_diag *diag)
{
	struct cgroup *cgroup;
	struct pl_body body;
	const char *name;
	int err;

	if (record->type != PERF_RECORD_CGROUP)
		return 0;
	err = pl_recording_body(rec, record, NULL, &body, diag);
	if (err)
		return err;
	if (!cgroups->by_id.entry_size)
		cgroups->by_id = PL_TABLE(struct cgroup, id);
	name = pl_pool_string(&cgroups->names, body.named.name.data, body.named.name.size);
	cgroup = name ? pl_table_add(&cgroups->by_id, &body.named.id) : NULL;
	if (!cgroup)
		return -ENOMEM;
	cgroup->name = name;
	return 0;
}

const char *pl_cgroup_name(const struct pl_cgroups *cgroups, u64 id)
{
	const struct cgroup *cgroup = cgroups->by_id.nr ? pl_table_find(&cgroups->by_id, &id) :
							  NULL;

	return cgroup ? cgroup->name : NULL;
}

void pl_cgroups_free(struct pl_cgroups *cgroups)
{
	pl_table_free(&cgroups->by_id);
	pl_pool_free(&cgroups->names);
}
