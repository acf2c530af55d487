/* SPDX-License-Identifier: GPL-2.0-only */
/* Which function goes into which pack. */
#ifndef PL_INJECT_PACKING_H
#define PL_INJECT_PACKING_H

#include "util/elf/pack.h"
#include "util/inject/uses.h"

struct pl_planned_pack {
	struct pl_pack pack;
	char *name;		/* from the output's folder */
	const char *path;	/* absolute, once it is written */
	/*
	 * For perf's DWARF unwinders, which want one load address for a file and
	 * read its tables through the process's mappings: the functions keep their
	 * distances, and the head is mapped at ->base. Else ->head_size is 0.
	 */
	u64 base, head_size;
};

struct pl_packing {
	const struct pl_uses *uses;
	bool all, split;
	PL_VEC(struct pl_planned_pack *) packs;
	size_t nr_kept;
	/* private */
	struct pl_table kept, split_names;
	struct pl_jit_reader reader;
	struct pl_pool paths;
};

/* Builds the packs in memory. With ->all, for every function; with ->split, one for each. */
int pl_packing_build(struct pl_packing *packing, struct pl_diag *diag);
/* Writes them under @dir. */
int pl_packing_write(struct pl_packing *packing, const char *dir, mode_t mode,
		     struct pl_diag *diag);
void pl_packing_free(struct pl_packing *packing);

/* The pack that holds @function for @process, with its offset there; or NULL. */
const struct pl_planned_pack *pl_packing_find(const struct pl_packing *packing,
					      const struct pl_process *process,
					      const struct pl_function *function, u64 *offset);

#endif
