// SPDX-License-Identifier: GPL-2.0-only
#include "jvmti/unwind.h"

#define INSTRUCTION_SIZE	4

#define PUSH_FP_LR		0xa9bf7bfd			/* stp fp, lr, [sp, #-16]! */
#define POP_FP_LR		0xa8c17bfd			/* ldp fp, lr, [sp], #16 */
#define STORE_FP_LR(n)		(0xa9007bfd | (n) / 8 << 15)	/* stp fp, lr, [sp, #n] */
#define LOAD_FP_LR(n)		(0xa9407bfd | (n) / 8 << 15)	/* ldp fp, lr, [sp, #n] */
#define SUB_SP(n)		(0xd10003ff | (n) << 10)
#define ADD_SP(n)		(0x910003ff | (n) << 10)
#define SET_FP(n)		(0x910003fd | (n) << 10)	/* add fp, sp, #n */
#define MAX_PAIR_OFFSET		504

/* stp xzr, REGISTER, [sp, #n], with which an interpreted frame gets its caller's stack pointer */
#define STORE_SENDER_SP		0xa90003ff
#define MIDDLE_OPERANDS		0x003ffc00
#define SECOND_REGISTER(word)	((word) >> 10 & 0x1f)

#define IS_SUB_SP(word)		(((word) & 0xff0003ff) == 0xd10003ff || \
				 ((word) & 0xffe0ffff) == 0xcb2063ff)
#define IS_JUMP(word)		(((word) & 0xfc000000) == 0x14000000 || \
				 ((word) & 0xffbffc1f) == 0xd61f0000)	/* b, br or ret */

/* A safepoint check, or the making of a far address, may come before the jump that leaves. */
#define MAX_EXIT_INSTRUCTIONS	8

/* Returns 0, which is no instruction, beyond the end. */
static uint32_t word_at(struct jitdump_in code, size_t at)
{
	in_take(&code, at);
	return in_le(&code, INSTRUCTION_SIZE);
}

static bool skip(struct jitdump_in code, size_t *at, uint32_t word)
{
	return code_skip(code, at, word, INSTRUCTION_SIZE);
}

/* Returns the offset of the next @word from @at on, whatever its middle operands; or the end. */
static size_t find(struct jitdump_in code, size_t at, uint32_t word)
{
	while (at < code.size && (word_at(code, at) & ~MIDDLE_OPERANDS) != word)
		at += INSTRUCTION_SIZE;
	return at;
}

/* How to find the frame address, once the caller's fp and lr have been saved. */
struct frame {
	uint8_t base;
	uint32_t offset;
};

static const struct frame by_fp = { .base = ARM64_FP, .offset = 16 };

static struct frame by_sp(uint32_t size)
{
	return (struct frame){ .base = ARM64_SP, .offset = size };
}

static void has_frame(struct jitdump_rules *rules, size_t at, struct frame frame)
{
	jitdump__frame_is(rules, at, frame.base, frame.offset);
	jitdump__saved_at(rules, ARM64_FP, 2);
	jitdump__saved_at(rules, ARM64_LR, 1);
}

static void has_no_frame(struct jitdump_rules *rules, size_t at, uint8_t base, uint32_t offset)
{
	jitdump__frame_is(rules, at, base, offset);
	jitdump__saved_at(rules, ARM64_FP, 0);
	jitdump__saved_at(rules, ARM64_LR, 0);
}

static bool is_small(uint32_t size)
{
	return size >= 16 && size - 16 <= MAX_PAIR_OFFSET;
}

/* A small frame is made whole, and then gets the two registers. */
static bool describe_store(struct jitdump_rules *rules, struct jitdump_in code, size_t at,
			   uint32_t size, struct frame *frame)
{
	if (!is_small(size) || !skip(code, &at, SUB_SP(size)) ||
	    !skip(code, &at, STORE_FP_LR(size - 16)))
		return false;
	has_no_frame(rules, at - INSTRUCTION_SIZE, ARM64_SP, size);
	has_frame(rules, at, *frame);
	if (skip(code, &at, SET_FP(size - 16))) {
		*frame = by_fp;
		has_frame(rules, at, *frame);
	}
	return true;
}

/* A large frame, or a stub's, starts with the two registers. */
static bool describe_push(struct jitdump_rules *rules, struct jitdump_in code, size_t at,
			  uint32_t size, struct frame *frame)
{
	size_t pushed = at + INSTRUCTION_SIZE;

	if (!skip(code, &at, PUSH_FP_LR))
		return false;
	if (skip(code, &at, SET_FP(0)))
		*frame = by_fp;
	else if (size < 16)
		return false;
	else if (IS_SUB_SP(word_at(code, at)))
		at += INSTRUCTION_SIZE;
	has_frame(rules, pushed, by_sp(16));
	has_frame(rules, at, *frame);
	return true;
}

/* Returns the end of the jump that follows soon after @at, or 0. */
static size_t end_of_exit(struct jitdump_in code, size_t at)
{
	for (int i = 0; i < MAX_EXIT_INSTRUCTIONS; i++, at += INSTRUCTION_SIZE) {
		if (IS_JUMP(word_at(code, at)))
			return at + INSTRUCTION_SIZE;
	}
	return 0;
}

static void describe_exits(struct jitdump_rules *rules, struct jitdump_in code, uint32_t size,
			   struct frame frame)
{
	size_t at = rules->at;

	while (at < code.size) {
		size_t end = at;

		if (is_small(size) && skip(code, &end, LOAD_FP_LR(size - 16)) &&
		    skip(code, &end, ADD_SP(size)) && end_of_exit(code, end)) {
			has_no_frame(rules, at + INSTRUCTION_SIZE, ARM64_SP, size);
		} else if (end == at && skip(code, &end, POP_FP_LR) && end_of_exit(code, end)) {
			has_frame(rules, at, by_sp(16));
		} else {
			at += INSTRUCTION_SIZE;
			continue;
		}
		has_no_frame(rules, end, ARM64_SP, 0);
		at = end_of_exit(code, end);
		if (at < code.size)
			has_frame(rules, at, frame);
	}
}

static bool describe_framed(struct jitdump_rules *rules, struct jitdump_in code, uint32_t size)
{
	size_t limit = size ? MAX_PROLOGUE_START : 1;
	struct frame frame = by_sp(size);
	bool found = false;

	for (size_t at = 0; !found && at < limit && at < code.size; at += INSTRUCTION_SIZE)
		found = describe_store(rules, code, at, size, &frame) ||
			describe_push(rules, code, at, size, &frame);
	if (!found && size < 16)
		return false;
	/* With a prologue that we do not know, the size is still right at every call. */
	if (!found)
		has_frame(rules, 0, frame);
	describe_exits(rules, code, size, frame);
	return true;
}

/* An adapter has a frame only while it calls into the JVM to patch its caller. */
static void describe_adapters(struct jitdump_rules *rules, struct jitdump_in code)
{
	for (size_t at = 0; at < code.size; at += INSTRUCTION_SIZE) {
		size_t next = at + INSTRUCTION_SIZE;

		if (word_at(code, at) == SET_FP(0))
			has_frame(rules, next, by_fp);
		else if (word_at(code, at) == POP_FP_LR)
			has_no_frame(rules, next, ARM64_SP, 0);
	}
}

static void describe_bytecodes(struct jitdump_rules *rules, struct jitdump_in code, size_t at)
{
	has_frame(rules, at, by_fp);
	jitdump__saved_at(rules, ARM64_SP, SENDER_SP_SLOTS);
}

/* The caller passes its stack pointer in a register, which is not the same in every JDK. */
static void describe_method_entry(struct jitdump_rules *rules, struct jitdump_in code, size_t at)
{
	size_t store = find(code, find(code, at, SET_FP(0)), STORE_SENDER_SP);
	uint8_t callers_sp = ARM64_SP;

	/* The entries of some small methods, such as Math.sqrt(), make no frame. */
	if (store < code.size)
		callers_sp = SECOND_REGISTER(word_at(code, store));
	has_no_frame(rules, at, callers_sp, 0);
	jitdump__saved_in(rules, ARM64_SP, callers_sp);
	if (store < code.size)
		describe_bytecodes(rules, code, store + INSTRUCTION_SIZE);
}

const struct unwind_ops unwind_arm64 = {
	.framed = describe_framed,
	.adapters = describe_adapters,
	.bytecodes = describe_bytecodes,
	.method_entry = describe_method_entry,
};
