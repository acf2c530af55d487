/* SPDX-License-Identifier: GPL-2.0-only */
/* The paths of a recording's cgroups, from its CGROUP records. */
#ifndef PL_PROFILE_CGROUPS_H
#define PL_PROFILE_CGROUPS_H

#include "util/profile/session.h"

/* All zeroes has none. */
struct pl_cgroups {
	struct pl_table by_id;
	struct pl_pool names;
};

/* Passes over other kinds of record. */
int pl_cgroups_note(struct pl_cgroups *cgroups, struct pl_recording *rec,
		    const struct pl_record *record, struct pl_diag *diag);
/* Raw text; or NULL if no record names @id. */
const char *pl_cgroup_name(const struct pl_cgroups *cgroups, u64 id);
void pl_cgroups_free(struct pl_cgroups *cgroups);

#endif
