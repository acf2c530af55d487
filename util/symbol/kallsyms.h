/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's list of symbols, as in /proc/kallsyms or System.map. */
#ifndef PL_SYMBOL_KALLSYMS_H
#define PL_SYMBOL_KALLSYMS_H

#include "util/symbol/symtab.h"

#define PL_HOST_KALLSYMS "/proc/kallsyms"

struct pl_kallsyms {
	struct pl_symtab symbols;	/* owner 0 is the kernel; owner N is module N - 1 */
	struct pl_pool modules;		/* "[name]" */
	bool hides_addresses;		/* it lists symbols at address 0 */
	_Atomic bool is_unwanted;	/* another thread sets it to cut the reading short */
};

/* Leaves out symbols at address 0, which is all of them if the kernel hides its addresses. */
int pl_kallsyms_read(struct pl_kallsyms *kallsyms, const char *path, struct pl_diag *diag);
void pl_kallsyms_free(struct pl_kallsyms *kallsyms);

#endif
