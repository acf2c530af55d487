/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Split DWARF (-gsplit-dwarf). The program keeps its line tables and a skeleton of each unit. The
 * unit's functions are in a .dwo file beside its object, or in a .dwp file that packs them all.
 */
#ifndef PL_SYMBOL_DWARF_SPLIT_H
#define PL_SYMBOL_DWARF_SPLIT_H

#include "util/symbol/dwarf/unit.h"

/* The strings must outlive it. */
struct pl_split_files {
	const char *root;	/* goes before the paths that the compiler recorded; or "" */
	const char *program;	/* where the program was found */
	bool has_sought_package;
	struct pl_dwarf_file *package;
	PL_VEC(struct pl_dwarf_file *) objects;
};

/* The unit that @skeleton stands for; or NULL, with the reason in the status. */
const struct pl_dwarf_unit *pl_split_find(struct pl_split_files *files,
					  const struct pl_dwarf_unit *skeleton);
void pl_split_free(struct pl_split_files *files);

#endif
