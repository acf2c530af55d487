/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * inject -s. A sched:sched_stat_* sample says how long a task slept or waited, but has the stack of
 * whoever woke it. The task's last sched:sched_switch has its own stack, but no duration. This puts
 * the two together.
 */
#ifndef PL_INJECT_SCHED_STAT_H
#define PL_INJECT_SCHED_STAT_H

#include "util/data/recording.h"

/*
 * Makes @merged an open recording, as pl_inject_stage() does. This scans @rec. @output is only
 * checked not to be the input.
 */
int pl_inject_sched_stat(struct pl_recording *merged, struct pl_recording *rec, const char *output,
			 struct pl_diag *diag);

#endif
