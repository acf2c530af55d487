// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "arch/insn.h"
#include "arch/x86/insn.h"

#define ARM64_INSN_SIZE 4

static void decode_arm64(struct pl_insn *insn, struct pl_bytes code)
{
	u8 top;

	if (code.size < ARM64_INSN_SIZE)
		return;
	top = code.data[ARM64_INSN_SIZE - 1];
	insn->size = ARM64_INSN_SIZE;
	/* B and BL; and the branches to a register, of which RET is one. */
	insn->always_branches = (top & 0x7c) == 0x14 || (top & 0xfe) == 0xd6;
}

struct pl_insn pl_insn_decode(u16 elf_machine, struct pl_bytes code)
{
	struct pl_insn insn = {};

	if (elf_machine == EM_X86_64 || elf_machine == EM_386)
		pl_x86_insn_decode(&insn, code, elf_machine == EM_X86_64);
	else if (elf_machine == EM_AARCH64)
		decode_arm64(&insn, code);
	if (insn.size)
		memcpy(insn.bytes, code.data, insn.size);
	return insn;
}
