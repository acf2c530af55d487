/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PL_ARCH_INSN_H
#define PL_ARCH_INSN_H

#include "util/base/types.h"

#define PL_MAX_INSN_SIZE 16

struct pl_insn {
	u8 bytes[PL_MAX_INSN_SIZE];
	u8 size;		/* 0 if it is not known */
	/* A call, a return or a jump without a condition; on x86 also INT and system calls. */
	bool always_branches;
};

/*
 * The instruction that @code starts with. Its size is not known if it is not all there, or on
 * machines other than x86 and arm64. Opcodes are not checked, so an invalid one may get a size too.
 */
struct pl_insn pl_insn_decode(u16 elf_machine, struct pl_bytes code);

#endif
