// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "arch/insn.h"
#include "arch/x86/insn.h"

#define ARM64_INSN_SIZE 4

size_t pl_insn_length(u16 elf_machine, struct pl_bytes code)
{
	if (elf_machine == EM_X86_64 || elf_machine == EM_386)
		return pl_x86_insn_length(code, elf_machine == EM_X86_64);
	if (elf_machine == EM_AARCH64 && code.size >= ARM64_INSN_SIZE)
		return ARM64_INSN_SIZE;
	return 0;
}
