// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Unwind rules read off the prologue and epilogues of code with a frame pointer. */
#include <elf.h>
#include <errno.h>

#include "util/libjitdump/eh-frame.h"
#include "util/libjitdump/file.h"
#include "util/libjitdump/jitdump.h"

#define DW_CFA_advance_loc4	0x04
#define DW_CFA_same_value	0x08
#define DW_CFA_def_cfa		0x0c
#define DW_CFA_advance_loc	0x40
#define DW_CFA_offset		0x80

#define BYTES(text)		{ (const uint8_t *)(text), sizeof(text) - 1 }

struct rules {
	struct jitdump_out *out;
	struct jitdump_frame frame;
	size_t at;		/* the offset in the code that the next rule is for */
};

static void advance(struct rules *rules, size_t to)
{
	if (to - rules->at < 0x40) {
		out_le(rules->out, DW_CFA_advance_loc | (to - rules->at), 1);
	} else {
		out_le(rules->out, DW_CFA_advance_loc4, 1);
		out_le(rules->out, to - rules->at, 4);
	}
	rules->at = to;
}

/* From @at on, the caller's stack pointer is @reg plus @offset, which is below 1 << 14. */
static void frame_is(struct rules *rules, size_t at, uint8_t reg, unsigned int offset)
{
	advance(rules, at);
	out_le(rules->out, DW_CFA_def_cfa | reg << 8, 2);
	if (offset >= 0x80)
		out_le(rules->out, 0x80 | offset, 1);
	out_le(rules->out, offset >= 0x80 ? offset >> 7 : offset, 1);
}

/* The caller's @reg is @slots words below its stack pointer; with 0, still in the register. */
static void saved_at(struct rules *rules, uint8_t reg, uint8_t slots)
{
	out_le(rules->out, slots ? DW_CFA_offset | reg | slots << 8 : DW_CFA_same_value | reg << 8,
	       2);
}

/* Steps over the @size bytes at *@at if they are @value. */
static bool skip(struct jitdump_in code, size_t *at, uint32_t value, size_t size)
{
	in_take(&code, *at);
	if (in_le(&code, size) != value)
		return false;
	*at += size;
	return true;
}

#define X86_RBP			6
#define X86_RSP			7
#define X86_ENDBR64		0xfa1e0ff3
#define X86_PUSH_RBP		0x55
#define X86_MOV_RBP_RSP		0xe58948
#define X86_MOV_RBP_RSP_ALT	0xec8b48
#define X86_POP_RBP		0x5d
#define X86_LEAVE		0xc9
#define X86_RET			0xc3

static bool describe_x86_64(struct rules *rules, struct jitdump_in code)
{
	size_t at = 0;

	/* Factors 1 and -8, column 16; the return address is on top of the stack. */
	rules->frame.factors = (struct jitdump_in)BYTES("\x01\x78\x10");
	rules->frame.initial = (struct jitdump_in)BYTES("\x0c\x07\x08\x90\x01");

	skip(code, &at, X86_ENDBR64, 4);
	if (!skip(code, &at, X86_PUSH_RBP, 1))
		return false;
	frame_is(rules, at, X86_RSP, 16);
	saved_at(rules, X86_RBP, 2);
	if (!skip(code, &at, X86_MOV_RBP_RSP, 3) && !skip(code, &at, X86_MOV_RBP_RSP_ALT, 3))
		return false;
	frame_is(rules, at, X86_RBP, 16);

	/* No need to decode: a match within another instruction is never a sample's address. */
	for (; at < code.size; at++) {
		if (code.data[at] != X86_RET ||
		    (code.data[at - 1] != X86_POP_RBP && code.data[at - 1] != X86_LEAVE))
			continue;
		frame_is(rules, at, X86_RSP, 8);
		saved_at(rules, X86_RBP, 0);
		if (at + 1 == code.size)
			break;
		frame_is(rules, at + 1, X86_RBP, 16);
		saved_at(rules, X86_RBP, 2);
	}
	return true;
}

#define ARM64_FP		29
#define ARM64_LR		30
#define ARM64_SP		31
#define ARM64_BTI_C		0xd503245f
#define ARM64_BTI_JC		0xd50324df
#define ARM64_PUSH(slots)	(0xa9807bfd | (128 - (slots)) << 15)	/* stp fp, lr, [sp, #-n]! */
#define ARM64_MOV_FP_SP		0x910003fd
#define ARM64_POP(slots)	(0xa8c07bfd | (slots) << 15)		/* ldp fp, lr, [sp], #n */
#define ARM64_MAX_SLOTS		62

static void arm64_frame_is(struct rules *rules, size_t at, uint8_t reg, unsigned int slots)
{
	frame_is(rules, at, reg, 8 * slots);
	saved_at(rules, ARM64_FP, slots);
	saved_at(rules, ARM64_LR, slots ? slots - 1 : 0);
}

static bool describe_arm64(struct rules *rules, struct jitdump_in code)
{
	unsigned int slots = 2;
	size_t at = 0;

	/* Factors 1 and -8, column 30; nothing is on the stack. */
	rules->frame.factors = (struct jitdump_in)BYTES("\x01\x78\x1e");
	rules->frame.initial = (struct jitdump_in)BYTES("\x0c\x1f\x00");

	if (!skip(code, &at, ARM64_BTI_C, 4))
		skip(code, &at, ARM64_BTI_JC, 4);
	while (!skip(code, &at, ARM64_PUSH(slots), 4)) {
		slots += 2;
		if (slots > ARM64_MAX_SLOTS)
			return false;
	}
	arm64_frame_is(rules, at, ARM64_SP, slots);
	if (!skip(code, &at, ARM64_MOV_FP_SP, 4))
		return false;
	frame_is(rules, at, ARM64_FP, 8 * slots);

	/* The instruction after a pop leaves the function. */
	for (; at < code.size; at += 4) {
		if (!skip(code, &at, ARM64_POP(slots), 4) || at >= code.size)
			continue;
		arm64_frame_is(rules, at, ARM64_SP, 0);
		if (at + 4 < code.size)
			arm64_frame_is(rules, at + 4, ARM64_FP, slots);
	}
	return true;
}

ssize_t jitdump_frame_pointer_unwind(struct jitdump_function *function, unsigned int machine,
				     void *buffer, size_t capacity)
{
	JITDUMP_SCOPED_OUT(instructions, 256);
	JITDUMP_SCOPED_OUT(tables, 512);
	struct rules rules = { .out = &instructions, .frame.version = 1 };
	struct jitdump_in code;

	if (!function || !function->code)
		return -EINVAL;
	if (function->size > JITDUMP_MAX_WRITE)
		return -E2BIG;
	code = (struct jitdump_in){ function->code, function->size };
	machine = machine ?: JITDUMP_HOST_MACHINE;
	if (machine != EM_X86_64 && machine != EM_AARCH64)
		return -EOPNOTSUPP;
	if (!(machine == EM_X86_64 ? describe_x86_64 : describe_arm64)(&rules, code))
		return -ENOEXEC;

	rules.frame.instructions = (struct jitdump_in){ instructions.data, instructions.size };
	jitdump__put_tables(&tables, &rules.frame, function->size);
	if (instructions.err || tables.err)
		return instructions.err ?: tables.err;
	if (!buffer)
		return tables.size;
	if (capacity < tables.size)
		return -ERANGE;
	function->unwind = memcpy(buffer, tables.data, tables.size);
	function->unwind_size = tables.size;
	function->unwind_header_size = EH_FRAME_HEADER_SIZE;
	return tables.size;
}
