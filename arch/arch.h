/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between architectures. The recording chooses, at run time. */
#ifndef PL_ARCH_ARCH_H
#define PL_ARCH_ARCH_H

#include "util/base/types.h"

#define PL_MAX_FRAME_REGISTERS 47

/* What unwinding 64-bit code needs. Registers go by their DWARF numbers. */
struct pl_frame_abi {
	const u8 *perf_numbers;		/* perf's number for each */
	unsigned int nr_registers;
	u8 pc, sp, fp;
	u8 return_address;		/* the link register, or else the same as ->pc */
	/* Whether the caller's sp lies just above the saved frame pointer and return address. */
	bool record_ends_frame;
	/* The widths that an address may have below its signature, widest first, then 0. */
	const u8 *address_bits;
};

struct pl_arch {
	/* By perf's register number. */
	const char *const *register_names;
	unsigned int nr_registers;
	const struct pl_frame_abi *frame_abi;
};

extern const struct pl_arch pl_arch_x86, pl_arch_arm64;

/* By uname's name for the machine, as in HEADER_ARCH; NULL if we have no table for it. */
const struct pl_arch *pl_arch_find(const char *machine);

/* The ELF machine number for that name, or EM_NONE; and whether its addresses have 64 bits. */
u16 pl_arch_elf_machine(const char *machine, bool *is_64bit);
/* Whether code for @elf_machine can only have 32-bit addresses. */
bool pl_arch_is_32bit(u16 elf_machine);

#endif
