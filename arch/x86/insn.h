/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PL_ARCH_X86_INSN_H
#define PL_ARCH_X86_INSN_H

#include "util/base/types.h"

/* The length of the instruction that @code starts with; 0 if it is invalid or not all there. */
size_t pl_x86_insn_length(struct pl_bytes code, bool is_64bit);

#endif
