/* SPDX-License-Identifier: GPL-2.0-only */
/* One frame of a sampled stack, and DWARF expressions over it. */
#ifndef PL_SYMBOL_FRAME_H
#define PL_SYMBOL_FRAME_H

#include "arch/arch.h"
#include "util/base/endian.h"

/* The copy that the kernel took, from the stack pointer up. */
struct pl_stack_dump {
	struct pl_bytes bytes;
	u64 address;
	bool swap;
};

/* By DWARF's numbers. */
struct pl_frame_registers {
	u64 known;		/* a bit for each */
	u64 values[PL_MAX_FRAME_REGISTERS];
};

static inline bool pl_stack_dump_read(const struct pl_stack_dump *stack, u64 address, size_t size,
				      u64 *value)
{
	u64 offset = address - stack->address;

	if (offset >= stack->bytes.size || stack->bytes.size - offset < size)
		return false;
	*value = pl_load(stack->bytes.data + offset, size, stack->swap);
	return true;
}

static inline bool pl_frame_register(const struct pl_frame_registers *registers, u64 number,
				     u64 *value)
{
	if (number >= PL_MAX_FRAME_REGISTERS || !(registers->known & BIT_ULL(number)))
		return false;
	*value = registers->values[number];
	return true;
}

/* Starts with *@cfa on its stack, if given. False if it is damaged or needs what we lack. */
bool pl_frame_evaluate(struct pl_bytes expression, const struct pl_frame_registers *registers,
		       const struct pl_stack_dump *stack, const u64 *cfa, u64 *result);

#endif
