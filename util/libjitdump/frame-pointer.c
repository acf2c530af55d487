// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads unwind rules off the prologue and the epilogues of code that has a frame pointer. */
#include <elf.h>
#include <errno.h>

#include "util/libjitdump/eh-frame.h"
#include "util/libjitdump/file.h"
#include "util/libjitdump/jitdump.h"
#include "util/libjitdump/rules.h"

#define X86_ENDBR64		0xfa1e0ff3
#define X86_PUSH_RBP		0x55
#define X86_MOV_RBP_RSP		0xe58948
#define X86_MOV_RBP_RSP_ALT	0xec8b48
#define X86_POP_RBP		0x5d
#define X86_LEAVE		0xc9
#define X86_RET			0xc3

static bool describe_x86_64(struct jitdump_rules *rules, struct jitdump_in code)
{
	size_t at = 0;

	code_skip(code, &at, X86_ENDBR64, 4);
	if (!code_skip(code, &at, X86_PUSH_RBP, 1))
		return false;
	jitdump__frame_is(rules, at, X86_RSP, 16);
	jitdump__saved_at(rules, X86_RBP, 2);
	if (!code_skip(code, &at, X86_MOV_RBP_RSP, 3) &&
	    !code_skip(code, &at, X86_MOV_RBP_RSP_ALT, 3))
		return false;
	jitdump__frame_is(rules, at, X86_RBP, 16);

	/* A match inside another instruction does no harm, as no sample has such an address. */
	for (; at < code.size; at++) {
		if (code.data[at] != X86_RET ||
		    (code.data[at - 1] != X86_POP_RBP && code.data[at - 1] != X86_LEAVE))
			continue;
		jitdump__frame_is(rules, at, X86_RSP, 8);
		jitdump__saved_at(rules, X86_RBP, 0);
		if (at + 1 == code.size)
			break;
		jitdump__frame_is(rules, at + 1, X86_RBP, 16);
		jitdump__saved_at(rules, X86_RBP, 2);
	}
	return true;
}

#define ARM64_BTI_C		0xd503245f
#define ARM64_BTI_JC		0xd50324df
#define ARM64_PUSH(slots)	(0xa9807bfd | (128 - (slots)) << 15)	/* stp fp, lr, [sp, #-n]! */
#define ARM64_MOV_FP_SP		0x910003fd
#define ARM64_POP(slots)	(0xa8c07bfd | (slots) << 15)		/* ldp fp, lr, [sp], #n */
#define ARM64_MAX_SLOTS		62

static void arm64_frame_is(struct jitdump_rules *rules, size_t at, uint8_t reg, unsigned int slots)
{
	jitdump__frame_is(rules, at, reg, 8 * slots);
	jitdump__saved_at(rules, ARM64_FP, slots);
	jitdump__saved_at(rules, ARM64_LR, slots ? slots - 1 : 0);
}

static bool describe_arm64(struct jitdump_rules *rules, struct jitdump_in code)
{
	unsigned int slots = 2;
	size_t at = 0;

	if (!code_skip(code, &at, ARM64_BTI_C, 4))
		code_skip(code, &at, ARM64_BTI_JC, 4);
	while (!code_skip(code, &at, ARM64_PUSH(slots), 4)) {
		slots += 2;
		if (slots > ARM64_MAX_SLOTS)
			return false;
	}
	arm64_frame_is(rules, at, ARM64_SP, slots);
	if (!code_skip(code, &at, ARM64_MOV_FP_SP, 4))
		return false;
	jitdump__frame_is(rules, at, ARM64_FP, 8 * slots);

	/* The instruction after a pop leaves the function. */
	for (; at < code.size; at += 4) {
		if (!code_skip(code, &at, ARM64_POP(slots), 4) || at >= code.size)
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
	struct jitdump_rules rules = {
		.machine = machine ?: JITDUMP_HOST_MACHINE,
		.instructions = &instructions,
	};
	struct jitdump_in code;
	bool described;
	int err;

	if (!function || !function->code)
		return -EINVAL;
	if (function->size > JITDUMP_MAX_WRITE)
		return -E2BIG;
	code = in_of(function->code, function->size);
	if (rules.machine == EM_X86_64)
		described = describe_x86_64(&rules, code);
	else if (rules.machine == EM_AARCH64)
		described = describe_arm64(&rules, code);
	else
		return -EOPNOTSUPP;
	if (!described)
		return -ENOEXEC;

	err = jitdump__put_rules(&tables, &rules, function->size);
	if (err)
		return err;
	if (!buffer)
		return tables.size;
	if (capacity < tables.size)
		return -ERANGE;
	function->unwind = memcpy(buffer, tables.data, tables.size);
	function->unwind_size = tables.size;
	function->unwind_header_size = EH_FRAME_HEADER_SIZE;
	return tables.size;
}
