// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "arch/arch.h"

static const char *const names[] = {
	"AX", "BX", "CX", "DX", "SI", "DI", "BP", "SP", "IP", "FLAGS", "CS", "SS", "DS", "ES",
	"FS", "GS", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15",
};

const struct pl_arch pl_arch_x86 = {
	.name = "x86",
	.elf_machine = EM_X86_64,
	.register_names = names,
	.nr_registers = ARRAY_SIZE(names),
};
