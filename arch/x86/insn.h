/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PL_ARCH_X86_INSN_H
#define PL_ARCH_X86_INSN_H

#include "arch/insn.h"

/* Sets all of @result but its bytes. */
void pl_x86_insn_decode(struct pl_insn *result, struct pl_bytes code, bool is_64bit);

#endif
