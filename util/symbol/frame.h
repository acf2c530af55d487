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
	bool was_too_short;	/* a read wanted a part of the stack that lies above the copy */
};

/* An address that is further than this above the stack pointer is not on the same stack. */
#define PL_MAX_STACK_SIZE (16 << 20)

/* The registers of one frame, by their DWARF numbers. */
struct pl_frame_registers {
	u64 known;		/* a bit for each */
	u64 values[PL_MAX_FRAME_REGISTERS];
};

static inline bool pl_stack_dump_read(struct pl_stack_dump *stack, u64 address, size_t size,
				      u64 *value)
{
	u64 offset = address - stack->address;

	if (offset >= stack->bytes.size || stack->bytes.size - offset < size) {
		stack->was_too_short |= offset < PL_MAX_STACK_SIZE;
		return false;
	}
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

/*
 * Runs a DWARF expression, which starts with *@cfa on its stack if that is given. Returns false
 * if the expression is damaged, or needs a register or memory that the sample lacks.
 */
bool pl_frame_evaluate(struct pl_bytes expression, const struct pl_frame_registers *registers,
		       struct pl_stack_dump *stack, const u64 *cfa, u64 *result);

#endif
