/* SPDX-License-Identifier: GPL-2.0-only */
/* DWARF call frame information of 64-bit code: .eh_frame and .debug_frame. */
#ifndef PL_SYMBOL_CFI_H
#define PL_SYMBOL_CFI_H

#include "arch/arch.h"
#include "util/base/vec.h"
#include "util/elf/fde.h"

/* How to find the value that a register had in the caller. */
struct pl_frame_rule {
	enum pl_frame_rule_kind {
		PL_RULE_SAME,
		PL_RULE_UNDEFINED,
		PL_RULE_AT_CFA,		/* saved at the canonical frame address + ->offset */
		PL_RULE_IS_CFA,		/* that address itself */
		PL_RULE_IS_REGISTER,	/* register ->base + ->offset */
		PL_RULE_AT_EXPRESSION,
		PL_RULE_IS_EXPRESSION,
	} kind;
	u32 base;
	s64 offset;
	struct pl_bytes expression;	/* points into the table */
};

/* What holds at one address. */
struct pl_frame_rules {
	struct pl_frame_rule cfa, registers[PL_MAX_FRAME_REGISTERS];
	u32 return_address;	/* the register that has it */
	bool is_signal;		/* the caller was interrupted, and made no call */
};

struct pl_cfi {
	struct pl_frame_table table;
	PL_VEC(struct pl_keyed) functions;	/* their addresses, and offsets in ->table */
};

/* Lists the functions of ->table, leaving out damaged entries. Returns 0 or -ENOMEM. */
int pl_cfi_index(struct pl_cfi *cfi);
/* False if no function covers @address, or its entry is damaged. */
bool pl_cfi_rules(const struct pl_cfi *cfi, u64 address, struct pl_frame_rules *rules);

/*
 * Sets the rules for code that has saved no register, and has pushed @depth bytes since it was
 * called. Returns false if we cannot unwind the ELF @machine.
 */
bool pl_frameless_rules(u16 machine, u32 depth, struct pl_frame_rules *rules);

static inline void pl_cfi_free(struct pl_cfi *cfi)
{
	pl_vec_free(&cfi->functions);
}

#endif
