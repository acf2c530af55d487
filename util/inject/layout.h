/* SPDX-License-Identifier: GPL-2.0-only */
/* Laying the kept functions out in packs, in either of the ways that packing.h describes. */
#ifndef PL_INJECT_LAYOUT_H
#define PL_INJECT_LAYOUT_H

#include "util/inject/packing.h"
#include "util/inject/room.h"

/* A function's code, to be stored once. */
struct pl_kept {
	struct pl_kept_key {
		const struct pl_jit_source *source;
		u64 load;
		/* These are set only for a spread pack. A compact one stores moved code once. */
		u64 addr;
		const struct pl_process *family;
	} key;
	const struct pl_function *function;
	const struct pl_process *process;	/* the first to use it */
	u64 from, until;			/* when any process does */
	u32 group;
	u32 copies;				/* the number of its first copy, plus one; or 0 */
	u32 turn;				/* in a spread pack; as a copy's */

	struct pl_planned_pack *pack;
	size_t number;				/* in that pack */
	u64 head;				/* where a spread pack's is mapped */
};

/* An address at which the code of a function in a compact pack is used. */
struct pl_copy {
	const struct pl_function *function;
	u32 next;				/* as a pl_kept's ->copies */
	u32 turn;				/* see packing.h */
	u64 anchor;
};

/* Functions that one series of packs takes, and the processes that use them. */
struct pl_pack_group {
	const struct pl_jit_source *source;	/* whose machine and byte order the packs have */
	struct pl_kept **kept;
	size_t nr;
	PL_VEC(const struct pl_process *) users;
};

/* All zeroes, with the first three fields set, is a fresh one. */
struct pl_layout {
	struct pl_packing *packing;
	struct pl_room *room;
	struct pl_diag *diag;
	struct pl_jit_reader reader;
	struct pl_jit_frames frames;
	u64 holes;			/* the bytes between heads and texts so far */
	size_t nr_without_tables;	/* functions whose head found no room */
};

bool pl_has_stack_dumps(const struct pl_timeline *timeline);
int pl_lay_out_compactly(struct pl_layout *layout, const struct pl_pack_group *group);
int pl_lay_out_spread(struct pl_layout *layout, const struct pl_pack_group *group);

#endif
