/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A kernel module's file is not linked: every section starts at address 0, and relocations say
 * what its code and its DWARF refer to. This part links it. The code that stays loaded gets the
 * addresses that the kernel gives it, counted from the module's start. Other sections and the
 * symbols that the module imports get made-up addresses far above, so that they have names too.
 */
#ifndef PL_SYMBOL_MODULE_H
#define PL_SYMBOL_MODULE_H

#include "util/symbol/image.h"

struct pl_module_file {
	PL_VEC(u64) addresses;		/* by section number; 0 for one that is not loaded */
	u64 imports;			/* the address above all sections */
};

#define PL_SCOPED_MODULE(name) struct pl_module_file name __cleanup(pl_module_free) = {}

/* Gives each section its address. Returns 0 or -ENOMEM. */
int pl_module_place(struct pl_module_file *module, const struct pl_image *image);

static inline void pl_module_free(struct pl_module_file *module)
{
	pl_vec_free(&module->addresses);
}

static inline u64 pl_module_section_address(const struct pl_module_file *module, size_t number)
{
	return number < module->addresses.nr ? module->addresses.at[number] : 0;
}

/* The address of @sym, which has this @number in the symbol table. */
u64 pl_module_symbol_address(const struct pl_module_file *module, const GElf_Sym *sym,
			     size_t number);

/* Whether we know the relocations of the module's architecture. */
bool pl_module_can_relocate(const struct pl_image *image);
/* Applies the relocations of @section to its @size unpacked @bytes. Returns 0 or -ENOMEM. */
int pl_module_relocate(const struct pl_image *image, const struct pl_section *section, u8 *bytes,
		       size_t size);

#endif
