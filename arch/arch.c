// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "arch/arch.h"

#define EM_LOONGARCH_NUMBER 258	/* newer than some C libraries */

/* The first prefix that matches counts. */
static const struct machine {
	const char *prefix;
	u16 elf_machine;
	bool is_64bit;
	const struct pl_arch *arch;
} machines[] = {
	{ "x86_64", EM_X86_64, true, &pl_arch_x86 },
	{ "x86", EM_386, false, &pl_arch_x86 },
	{ "i386", EM_386, false, &pl_arch_x86 },
	{ "i486", EM_386, false, &pl_arch_x86 },
	{ "i586", EM_386, false, &pl_arch_x86 },
	{ "i686", EM_386, false, &pl_arch_x86 },
	{ "aarch64", EM_AARCH64, true, &pl_arch_arm64 },
	{ "arm64", EM_AARCH64, true, &pl_arch_arm64 },
	{ "arm", EM_ARM, false },
	{ "ppc64", EM_PPC64, true },
	{ "ppc", EM_PPC, false },
	{ "s390", EM_S390, true },
	{ "riscv32", EM_RISCV, false },
	{ "riscv", EM_RISCV, true },
	{ "loongarch", EM_LOONGARCH_NUMBER, true },
	{ "mips64", EM_MIPS, true },
	{ "mips", EM_MIPS, false },
	{ "sparc64", EM_SPARCV9, true },
	{ "sparc", EM_SPARC, false },
	{ "", EM_NONE, true },
};

static const struct machine *find_machine(const char *name)
{
	const struct machine *machine = machines;

	while (!pl_starts_with(name ?: "", machine->prefix))
		machine++;
	return machine;
}

const struct pl_arch *pl_arch_find(const char *machine)
{
	return find_machine(machine)->arch;
}

u16 pl_arch_elf_machine(const char *machine, bool *is_64bit)
{
	*is_64bit = find_machine(machine)->is_64bit;
	return find_machine(machine)->elf_machine;
}

bool pl_arch_is_32bit(u16 elf_machine)
{
	bool known = false;

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		if (machines[i].elf_machine != elf_machine)
			continue;
		if (machines[i].is_64bit)
			return false;
		known = true;
	}
	return known;
}
