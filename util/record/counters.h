/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The open events. The kernel needs one for each event, thread and CPU, and those of one CPU all
 * write into its ring buffer.
 */
#ifndef PL_RECORD_COUNTERS_H
#define PL_RECORD_COUNTERS_H

#include "util/record/plan.h"
#include "util/record/ring.h"
#include "util/sample/evlist.h"

struct pl_counter {
	int fd, cpu;
	u32 event;
	u64 id;
};

struct pl_counters {
	PL_VEC(struct pl_counter) list;
	PL_VEC(struct pl_ring) rings;
	struct pl_evlist evlist;	/* the events as the kernel has them, with their ids */
};

/* Opens the plan's events for @threads, relaxing the plan as far as the kernel demands. */
int pl_counters_open(struct pl_counters *counters, struct pl_record_plan *plan,
		     const struct pl_id_list *threads, struct pl_diag *diag);
/* May be called again. */
void pl_counters_close(struct pl_counters *counters);

#define PL_ALL_EVENTS UINT32_MAX

void pl_counters_enable(const struct pl_counters *counters, u32 event);
void pl_counters_disable(const struct pl_counters *counters);

/* Whether a recorded thread, or one that descends from them, is still alive. */
bool pl_counters_are_in_use(const struct pl_counters *counters);
/* How many records found their ring buffer full. Before Linux 6.0 it is always 0. */
u64 pl_counters_nr_lost(const struct pl_counters *counters);

#endif
