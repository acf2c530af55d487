/* SPDX-License-Identifier: GPL-2.0-only */
/* From the options to the attrs that the kernel is asked for, and what to ask when it refuses. */
#ifndef PL_RECORD_PLAN_H
#define PL_RECORD_PLAN_H

#include "util/record/events.h"
#include "util/record/options.h"

struct pl_record_plan {
	const struct pl_record_options *options;
	struct pl_host_pmus pmus;
	struct pl_record_events events;
	u32 tracker;		/* the event that also reports mappings, forks and names */
	u64 ring_size;		/* the first to try */
};

/* The plan must not move. Free it also after a failure. */
int pl_record_plan_make(struct pl_record_plan *plan, const struct pl_record_options *options,
			struct pl_diag *diag);
void pl_record_plan_free(struct pl_record_plan *plan);

/*
 * The kernel refused event number @index for thread @tid, with the errno @cause. Changes the plan
 * to the next best thing and returns 0, or explains the refusal.
 */
int pl_record_plan_relax(struct pl_record_plan *plan, u32 index, s32 tid, int cause,
			 struct pl_diag *diag);
/* Suits the plan to ring buffers of @size bytes. Returns whether any attr changed. */
bool pl_record_plan_fit_rings(struct pl_record_plan *plan, u64 size);

/* Appends @attr as the kernel and a recording take it. */
void pl_put_attr(struct pl_buffer *out, struct pl_attr attr);

#endif
