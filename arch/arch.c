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
	{ .prefix = "x86_64", .elf_machine = EM_X86_64, .is_64bit = true, .arch = &pl_arch_x86 },
	{ .prefix = "x86", .elf_machine = EM_386, .arch = &pl_arch_x86 },
	{ .prefix = "i386", .elf_machine = EM_386, .arch = &pl_arch_x86 },
	{ .prefix = "i486", .elf_machine = EM_386, .arch = &pl_arch_x86 },
	{ .prefix = "i586", .elf_machine = EM_386, .arch = &pl_arch_x86 },
	{ .prefix = "i686", .elf_machine = EM_386, .arch = &pl_arch_x86 },
	{
		.prefix = "aarch64",
		.elf_machine = EM_AARCH64,
		.is_64bit = true,
		.arch = &pl_arch_arm64,
	},
	{ .prefix = "arm64", .elf_machine = EM_AARCH64, .is_64bit = true, .arch = &pl_arch_arm64 },
	{ .prefix = "arm", .elf_machine = EM_ARM },
	{ .prefix = "ppc64", .elf_machine = EM_PPC64, .is_64bit = true },
	{ .prefix = "ppc", .elf_machine = EM_PPC },
	{ .prefix = "s390", .elf_machine = EM_S390, .is_64bit = true },
	{ .prefix = "riscv32", .elf_machine = EM_RISCV },
	{ .prefix = "riscv", .elf_machine = EM_RISCV, .is_64bit = true },
	{ .prefix = "loongarch", .elf_machine = EM_LOONGARCH_NUMBER, .is_64bit = true },
	{ .prefix = "mips64", .elf_machine = EM_MIPS, .is_64bit = true },
	{ .prefix = "mips", .elf_machine = EM_MIPS },
	{ .prefix = "sparc64", .elf_machine = EM_SPARCV9, .is_64bit = true },
	{ .prefix = "sparc", .elf_machine = EM_SPARC },
	{ .prefix = "", .elf_machine = EM_NONE, .is_64bit = true },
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
