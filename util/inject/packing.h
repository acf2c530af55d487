/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which function goes into which pack, and how a process is to map it.
 *
 * perf needs only a function's offset in its pack. Its DWARF unwinders and hotspot also want one
 * load address for the file, from which they count. So a function has an anchor: a mapping of the
 * pack's start, which must be made before the function's own. There are two layouts.
 *
 * A compact pack holds its functions side by side. Its anchors are single bytes, and only hotspot
 * heeds them. It names an address by its distance from the anchor, so each function has an alias
 * at that distance. Functions that took turns at one address have different anchors.
 *
 * A spread pack is for functions with unwind tables, in a recording with stack dumps. They keep
 * their distances in the file. Its anchor is the whole head, since perf reads the tables through
 * the mappings of the process.
 *
 * hotspot keeps the first name that it finds for an address, unless its source differs. So a
 * function that overlaps another has a number, its turn, which DWARF gives as its column.
 */
#ifndef PL_INJECT_PACKING_H
#define PL_INJECT_PACKING_H

#include "util/elf/pack.h"
#include "util/inject/uses.h"

struct pl_planned_pack {
	struct pl_pack *pack;
	const char *path;	/* absolute, once it is written */
	u64 head_size;		/* of a spread pack; 0 for a compact one */
	/* The first function gives the pack its name. */
	const struct pl_process *process;
	u64 code_index;
};

struct pl_packing {
	const struct pl_uses *uses;
	bool all, split;
	PL_VEC(struct pl_planned_pack *) packs;
	size_t nr_kept;
	struct pl_table kept, copies;
	struct pl_pool paths;
};

/* Builds the packs in memory. With ->all, for every function; with ->split, one for each. */
int pl_packing_build(struct pl_packing *packing, struct pl_diag *diag);
void pl_packing_free(struct pl_packing *packing);

struct pl_packed {
	const struct pl_planned_pack *pack;	/* NULL if the function was not kept */
	u64 offset;
	u64 anchor;				/* an address; 0 if it needs none */
};

/* Where @process finds @function. */
struct pl_packed pl_packing_find(const struct pl_packing *packing, const struct pl_process *process,
				 const struct pl_function *function);

#endif
