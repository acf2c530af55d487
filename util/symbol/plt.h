/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The procedure linkage table: the stubs through which a file calls other files. Stubs have no
 * symbols, and most linkers write no unwind tables for them.
 */
#ifndef PL_SYMBOL_PLT_H
#define PL_SYMBOL_PLT_H

#include "util/symbol/image.h"
#include "util/symbol/symtab.h"

/* All zeroes is an empty one. */
struct pl_plt {
	struct pl_symtab stubs;
	/* From each of these addresses on, the code has pushed so many bytes. */
	PL_VEC(struct pl_keyed) depths;
};

bool pl_is_plt_section(const char *name);

/* @symbols names the indirect functions of @code. Returns 0 or -ENOMEM. */
int pl_plt_read(struct pl_plt *plt, const struct pl_image *code, struct pl_symtab *symbols);
void pl_plt_free(struct pl_plt *plt);

/* How many bytes the table's code has pushed at @address; negative if that is not known. */
int pl_plt_depth(const struct pl_plt *plt, u64 address);

#endif
