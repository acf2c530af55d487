/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What perf must be told. A use is a range of addresses and times over which a process had one
 * function there, and which something in the recording touches. Each use becomes one mapping, made
 * just before its first touch. Uses of a process never overlap in both address and time, so none
 * can hide another.
 */
#ifndef PL_INJECT_USES_H
#define PL_INJECT_USES_H

#include "util/attach/account.h"
#include "util/attach/losses.h"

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
	struct pl_attachment *attachment;	/* counts the lost names; or NULL */
	struct pl_jit_account account;
};

void pl_uses_init(struct pl_uses *uses, const struct pl_timeline *timeline,
		  struct pl_attachment *attachment);
void pl_uses_free(struct pl_uses *uses);

/* The use that thread @tid of @process makes of @place by touching it at @moment. */
static inline struct pl_use pl_use_of(const struct pl_process *process, s32 tid,
				      const struct pl_place *place, struct pl_moment moment)
{
	return (struct pl_use){
		.key = {
			.process = process,
			.function = place->function,
			.start = place->code.start,
			.end = place->code.end,
			.from = place->code.from,
		},
		.until = place->code.until,
		.time = moment.time,
		.offset = moment.offset,
		.by_time = moment.offset == PL_BY_TIME,
		.tid = tid,
	};
}

/* Adds @use to @table, or merges it with the one that has its key. */
int pl_use_note(struct pl_table *table, const struct pl_use *use);
/* Adds a use for every function, as if it were touched at its load. */
int pl_uses_add_all(struct pl_uses *uses);
/* Orders the uses by process and address, and so the same way in every run. */
int pl_uses_sort(struct pl_uses *uses);

#endif
