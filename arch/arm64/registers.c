// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "arch/arch.h"

static const char *const names[] = {
	"x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
	"x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26",
	"x27", "x28", "x29", "lr", "sp", "pc", [46] = "vg",
};

const struct pl_arch pl_arch_arm64 = {
	.name = "arm64",
	.elf_machine = EM_AARCH64,
	.register_names = names,
	.nr_registers = ARRAY_SIZE(names),
};
