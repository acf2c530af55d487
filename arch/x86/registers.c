// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"

static const char *const names[] = {
	"AX", "BX", "CX", "DX", "SI", "DI", "BP", "SP", "IP", "FLAGS", "CS", "SS", "DS", "ES",
	"FS", "GS", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15",
	/* Each of these takes two words. */
	[32] = "XMM0", "XMM0", "XMM1", "XMM1", "XMM2", "XMM2", "XMM3", "XMM3", "XMM4", "XMM4",
	"XMM5", "XMM5", "XMM6", "XMM6", "XMM7", "XMM7", "XMM8", "XMM8", "XMM9", "XMM9", "XMM10",
	"XMM10", "XMM11", "XMM11", "XMM12", "XMM12", "XMM13", "XMM13", "XMM14", "XMM14", "XMM15",
	"XMM15",
};

/* rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15, rip */
static const u8 perf_numbers[] = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 };

static const struct pl_frame_abi frame_abi = {
	.perf_numbers = perf_numbers,
	.nr_registers = ARRAY_SIZE(perf_numbers),
	.pc = 16,
	.sp = 7,
	.fp = 6,
	.return_address = 16,
	.record_ends_frame = true,
	.address_bits = (const u8[]){ 64, 0 },
};

const struct pl_arch pl_arch_x86 = {
	.register_names = names,
	.nr_registers = ARRAY_SIZE(names),
	.frame_abi = &frame_abi,
};
