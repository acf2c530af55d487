/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PL_ARCH_INSN_H
#define PL_ARCH_INSN_H

#include "util/base/types.h"

#define PL_MAX_INSN_SIZE 16

/*
 * The length of the instruction that @code starts with. It is 0 if that is invalid or not all
 * there, and on machines other than x86 and arm64.
 */
size_t pl_insn_length(u16 elf_machine, struct pl_bytes code);

#endif
