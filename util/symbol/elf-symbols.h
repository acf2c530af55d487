/* SPDX-License-Identifier: GPL-2.0-only */
/* Fills a symbol table from ELF files. */
#ifndef PL_SYMBOL_ELF_SYMBOLS_H
#define PL_SYMBOL_ELF_SYMBOLS_H

#include "util/symbol/image.h"
#include "util/symbol/symtab.h"

/*
 * Adds the symbols of @debug, which may be NULL, or else those of @code, without sorting them.
 * A kernel module's get the addresses that module.h describes. Returns 1 if there was a full
 * table, 0 if there were at most the exported symbols, or -ENOMEM.
 */
int pl_read_elf_symbols(struct pl_symtab *symtab, const struct pl_image *code,
			const struct pl_image *debug);

#endif
