/* SPDX-License-Identifier: GPL-2.0-only */
/* Fills symbol tables from ELF files, and sorts them. Both return 0 or -ENOMEM. */
#ifndef PL_SYMBOL_ELF_SYMBOLS_H
#define PL_SYMBOL_ELF_SYMBOLS_H

#include "util/symbol/image.h"
#include "util/symbol/symtab.h"

/* @debug may be NULL. A module's symbols get their distances from the start of its code. */
int pl_read_elf_symbols(struct pl_symtab *symtab, const struct pl_image *code,
			const struct pl_image *debug);

/* The stubs through which @code calls other files; @symbols names its indirect functions. */
int pl_read_plt(struct pl_symtab *plt, const struct pl_image *code, struct pl_symtab *symbols);

#endif
