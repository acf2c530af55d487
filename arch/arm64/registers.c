// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"

static const char *const names[] = {
	"x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
	"x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26",
	"x27", "x28", "x29", "lr", "sp", "pc", [46] = "vg",
};

/* DWARF and perf agree. The last is VG, on which the size of a frame with SVE locals depends. */
static const u8 perf_numbers[] = {
	0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24,
	25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46,
};

static const struct pl_frame_abi frame_abi = {
	.perf_numbers = perf_numbers,
	.nr_registers = ARRAY_SIZE(perf_numbers),
	.pc = 32,
	.sp = 31,
	.fp = 29,
	.return_address = 30,
	/* The kernel's choices of CONFIG_ARM64_VA_BITS. */
	.address_bits = (const u8[]){ 52, 48, 47, 42, 39, 36, 0 },
};

const struct pl_arch pl_arch_arm64 = {
	.register_names = names,
	.nr_registers = ARRAY_SIZE(names),
	.frame_abi = &frame_abi,
};
