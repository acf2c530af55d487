/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PL_ARCH_INSN_H
#define PL_ARCH_INSN_H

#include "util/base/types.h"

#define PL_MAX_INSN_SIZE 16

struct pl_insn {
	u8 bytes[PL_MAX_INSN_SIZE];
	u8 size;		/* 0 if it is not known */
	bool always_branches;	/* a call, a return, a trap, or a jump without a condition */
};

/*
 * The instruction that @code starts with. It is not known if it is invalid or not all there, or on
 * machines other than x86 and arm64.
 */
struct pl_insn pl_insn_decode(u16 elf_machine, struct pl_bytes code);

#endif
