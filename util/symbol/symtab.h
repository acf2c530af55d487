/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Symbols by address. Loading only sorts them: an address's aliases are
 * weighed, and the winner demangled, when a lookup first lands there.
 */
#ifndef PL_SYMBOL_SYMTAB_H
#define PL_SYMBOL_SYMTAB_H

#include "util/base/table.h"
#include "util/symbol/dso.h"

struct pl_symtab_entry {
	const char *name;
	u32 size;		/* 0: up to the next symbol */
	u16 owner;		/* a symbol does not stretch far towards another owner's */
	u8 binding;		/* STB_* */
	u8 is_dynamic:1;	/* from .dynsym; these are added last */
	u8 is_plt:1;		/* the name gets "@plt" */
};

/* All zeroes is an empty one. */
struct pl_symtab {
	bool demangle;
	PL_VEC(struct pl_symtab_entry) entries;
	PL_VEC(struct pl_keyed) order;	/* address and entry number */
	u32 *widest;			/* of the symbols up to each, the one that ends last */
	PL_VEC(u8 *) texts;
	struct pl_table chosen;
	struct pl_pool names;
};

/* Takes over the bytes of @text, which names will point into. These return 0 or -ENOMEM. */
int pl_symtab_keep(struct pl_symtab *symtab, struct pl_buffer *text);
int pl_symtab_reserve(struct pl_symtab *symtab, size_t more);
int pl_symtab_add(struct pl_symtab *symtab, u64 address, const struct pl_symtab_entry *entry);
/* Call this after the last addition, and before the first lookup. */
int pl_symtab_sort(struct pl_symtab *symtab);
void pl_symtab_free(struct pl_symtab *symtab);

/* Returns 1 if a symbol covers @address, else 0 or -ENOMEM. @owner may be NULL. */
int pl_symtab_find(struct pl_symtab *symtab, u64 address, struct pl_symbol *symbol, u16 *owner);
bool pl_symtab_address_of(const struct pl_symtab *symtab, const char *name, u64 *address);

#endif
