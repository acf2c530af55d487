/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The few instructions that linkers put into a PLT. Each linker orders and pads its stubs in its
 * own way, but every stub jumps through a slot of the global offset table, and the relocation of
 * that slot names it.
 */
#ifndef PL_SYMBOL_PLT_CODE_H
#define PL_SYMBOL_PLT_CODE_H

#include "util/base/types.h"

struct pl_plt_instruction {
	u8 size;
	u8 pushes;		/* bytes */
	bool ends;		/* the next instruction is not reached from this one */
	bool is_padding;
	bool is_unknown;
	bool has_slot;
	bool slot_is_relative;	/* to the global offset table, as in i386 libraries */
	u64 slot;
};

bool pl_plt_can_decode(u16 machine);
/* Decodes the first instruction of @code, which is not empty and lies at @address. */
struct pl_plt_instruction pl_plt_decode(u16 machine, struct pl_bytes code, u64 address);

#endif
