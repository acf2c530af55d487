/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What perf must be told. A use is a stretch of one function, over which it
 * was what a process had there, and which something in the recording touches.
 * Each becomes one mapping, made just before its first touch. Uses of a
 * process never overlap in both address and time, so none can hide another.
 */
#ifndef PL_INJECT_USES_H
#define PL_INJECT_USES_H

#include "util/attach/account.h"
#include "util/attach/losses.h"
#include "util/base/workers.h"

/* As a moment's offset: not at a record, but before the first one that is later in time. */
#define PL_BY_TIME UINT64_MAX

struct pl_use {
	struct pl_use_key {
		const struct pl_process *process;
		const struct pl_function *function;	/* NULL: code has moved away from here */
		u64 start, end, from;
	} key;
	u64 until;
	u64 time;		/* of the earliest touch */
	u64 offset;		/* of the touch that comes first in the file */
	bool by_time;		/* some touch has no record of its own */
	s32 tid;		/* of the earliest touch; the leader may be gone by then */
};

struct pl_uses {
	const struct pl_timeline *timeline;
	struct pl_table table;
	struct pl_attachment *attachment;	/* counts the samples that lost their names */
	struct pl_jit_account account;
	/* private */
	struct pl_toucher *touchers[PL_MAX_WORKERS];
	u64 *granules;
	u64 pointer_mask;
};

int pl_uses_init(struct pl_uses *uses, const struct pl_timeline *timeline,
		 struct pl_attachment *attachment);
void pl_uses_free(struct pl_uses *uses);

/* Notes that thread @tid of @pid ran, or may return to, @addr. A sample's own address counts. */
int pl_uses_touch(struct pl_uses *uses, unsigned int worker, s32 pid, s32 tid, u64 addr,
		  struct pl_moment moment, bool counts);
/* Touches all that the samples hold. */
int pl_uses_touch_samples(struct pl_uses *uses, struct pl_diag *diag);
/* Touches every function at its load. */
int pl_uses_touch_all(struct pl_uses *uses);
/* Brings the workers' finds into ->table and ->account, in an order that is always the same. */
int pl_uses_gather(struct pl_uses *uses);

static inline struct pl_use_key pl_use_key(const struct pl_process *process,
					   const struct pl_place *place)
{
	return (struct pl_use_key){ process, place->function, place->code.start, place->code.end,
				    place->code.from };
}

#endif
