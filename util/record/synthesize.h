/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records for what was there before the recording began, of which the kernel reports nothing: its
 * own code, and the threads and mappings of the processes that we attach to.
 */
#ifndef PL_RECORD_SYNTHESIZE_H
#define PL_RECORD_SYNTHESIZE_H

#include "util/record/drain.h"

/* Returns 0 if there is no such thread. */
s32 pl_pid_of_thread(s32 tid);

/* Fills @threads with those that -p and -t name. Those of one process lie together. */
int pl_list_threads(const struct pl_record_options *options, struct pl_id_list *threads,
		    struct pl_diag *diag);

/* Appends @body to @batch, as a record of @event: 0 or -ENOMEM. */
int pl_batch_add(struct pl_batch *batch, const struct pl_event *event, struct pl_body *body);

/* These add records of time 0. What this user may not read is left out. */
int pl_synthesize_kernel(struct pl_batch *batch, const struct pl_event *tracker);
int pl_synthesize_threads(struct pl_batch *batch, const struct pl_event *tracker,
			  const struct pl_id_list *threads);

/* Adds a switch at @time for each of @threads that is asleep already. */
int pl_synthesize_waits(struct pl_batch *batch, const struct pl_event *tracker,
			const struct pl_id_list *threads, u64 time);
/* Repeats a living thread's name at @time, which shows that the open waits lasted until then. */
int pl_synthesize_end(struct pl_batch *batch, const struct pl_event *tracker,
		      const struct pl_id_list *threads, u64 time);

#endif
