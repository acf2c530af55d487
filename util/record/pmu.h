/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The machine's sources of events, as sysfs describes them. Each has a folder in
 * /sys/bus/event_source/devices, in which format/ says where its terms go in an attr, and events/
 * gives names to lists of terms.
 */
#ifndef PL_RECORD_PMU_H
#define PL_RECORD_PMU_H

#include "util/base/diag.h"
#include "util/record/sysfs.h"
#include "util/sample/attr.h"

struct pl_host_pmu {
	char *name, *folder;
	u32 type;
	bool is_core;
	char *cpu_list;		/* of a PMU that serves one kind of core; else NULL */
	struct pl_cpu_set cpus;	/* where it counts */
};

struct pl_host_pmus {
	const char *sysfs;	/* "/sys", or a test's stand-in for it */
	struct pl_cpu_set online;
	PL_VEC(struct pl_host_pmu) list;
	unsigned int nr_core_kinds;
};

int pl_host_pmus_load(struct pl_host_pmus *pmus, const char *sysfs, struct pl_diag *diag);
void pl_host_pmus_free(struct pl_host_pmus *pmus);

/* These two return NULL if there is none. The second goes by the name of one of its events. */
const struct pl_host_pmu *pl_host_pmu_find(const struct pl_host_pmus *pmus, const char *name);
char *pl_host_pmu_event(const struct pl_host_pmu *pmu, const char *name, struct pl_buffer *terms);

/* Puts @value where the PMU's format wants @term: 1, 0 if it has no such term, or an error. */
int pl_host_pmu_set_term(const struct pl_host_pmu *pmu, const char *term, u64 value,
			 struct pl_attr *attr, struct pl_diag *diag);

/* The field of @attr that is called @name, from "config" to "config4"; or NULL. */
u64 *pl_attr_config_field(struct pl_attr *attr, const char *name);

#endif
