/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Writes a function's unwind rules, from its first byte to its last. The frame address is the
 * caller's stack pointer, and a slot is 8 bytes.
 */
#ifndef PL_LIBJITDUMP_RULES_H
#define PL_LIBJITDUMP_RULES_H

#include "util/libjitdump/bytes.h"

/* DWARF's numbers for registers. */
#define X86_RAX		0
#define X86_RBP		6
#define X86_RSP		7
#define X86_R13		13
#define X86_RETURN	16
#define ARM64_FP	29
#define ARM64_LR	30
#define ARM64_SP	31

/* The rules start as they are right after a call. */
struct jitdump_rules {
	unsigned int machine;		/* EM_X86_64 or EM_AARCH64 */
	struct jitdump_out *instructions;
	size_t at;			/* the offset in the code at which new rules take effect */
};

/* Moves on to the offset @at, from which the frame address is @reg plus @offset. */
void jitdump__frame_is(struct jitdump_rules *rules, size_t at, uint8_t reg, uint32_t offset);
/* The caller's @reg lies @slots below the frame address. With 0, it is still in the register. */
void jitdump__saved_at(struct jitdump_rules *rules, uint8_t reg, uint32_t slots);
/* The caller's @reg is in the register @other. */
void jitdump__saved_in(struct jitdump_rules *rules, uint8_t reg, uint8_t other);

/* Fills the empty @out with .eh_frame and .eh_frame_hdr for code of @code_size bytes. */
int jitdump__put_rules(struct jitdump_out *out, const struct jitdump_rules *rules,
		       uint64_t code_size);

/* Steps over the @size bytes at *@at if they are @value, read as a little-endian number. */
static inline bool code_skip(struct jitdump_in code, size_t *at, uint64_t value, size_t size)
{
	in_take(&code, *at);
	if (in_le(&code, size) != value || code.failed)
		return false;
	*at += size;
	return true;
}

#endif
