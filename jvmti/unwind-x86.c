// SPDX-License-Identifier: GPL-2.0-only
#include "jvmti/unwind.h"

#define X86_RBX			3

/* Instructions, as HotSpot's assembler encodes them. */
#define PUSH_RAX		"\x50"
#define PUSH_RCX		"\x51"
#define PUSH_RBP		"\x55"
#define PUSH_MINUS_1		"\x6a\xff"
#define POP_RAX			"\x58"
#define POP_RCX			"\x59"
#define POP_RBP			"\x5d"
#define POP_R13			"\x41\x5d"
#define LEAVE			"\xc9"
#define RET			"\xc3"
#define JMP			"\xe9"
#define JMP_SHORT		"\xeb"
#define JMP_R13			"\x41\xff\xe5"
#define MOV_RBP_RSP		"\x48\x8b\xec"
#define MOV_RSP_RBX		"\x48\x8b\xe3"
#define MOV_RSP_R13		"\x49\x8b\xe5"
#define MOV_R11_RSP		"\x4c\x8b\xdc"
#define MOV_R13_RSP		"\x4c\x8b\xec"
#define ADD_RSP_8		"\x48\x83\xc4\x08"
#define ALIGN_RSP		"\x48\x83\xe4\xf0"
#define SUB_ECX_EDX		"\x2b\xca"
#define CMOVLE_EDX_EAX		"\x0f\x4e\xd0"
#define HALVE_EAX		"\xd1\xf8"
#define LEA_R13_RSP_8		"\x4c\x8d\x6c\x24\x08"
#define LEA_R14_LOCALS		"\x4c\x8d\x74\xcc\xf8"
#define LOAD_RAX_FROM_TOP	"\x48\x8b\x04\x24"
#define STORE_RAX_AT_TOP	"\x48\x89\x04\x24"

/* An operation on a register and a constant: the byte that selects both. */
#define ADD_RSP			0xc4
#define ADD_RBP			0xc5
#define SUB_RSP			0xec

/* Steps over @bytes, if the code at *@at has them. */
static bool skip(struct jitdump_in code, size_t *at, const char *bytes)
{
	size_t size = strlen(bytes);

	if (*at + size > code.size || memcmp(code.data + *at, bytes, size))
		return false;
	*at += size;
	return true;
}

/* Returns the offset of the next @bytes from @at on, or the size of the code. */
static size_t find(struct jitdump_in code, size_t at, const char *bytes)
{
	const uint8_t *found = NULL;

	if (at < code.size)
		found = memmem(code.data + at, code.size - at, bytes, strlen(bytes));
	return found ? (size_t)(found - code.data) : code.size;
}

static bool skip_arithmetic(struct jitdump_in code, size_t *at, uint64_t operation, uint64_t value)
{
	return code_skip(code, at, 0x8148 | operation << 16 | value << 24, 7) ||
	       (value < 0x80 && code_skip(code, at, 0x8348 | operation << 16 | value << 24, 4));
}

/* mov [rsp + @offset], rbp */
static bool skip_saving_rbp(struct jitdump_in code, size_t *at, uint64_t offset)
{
	if (!offset)
		return code_skip(code, at, 0x242c8948, 4);
	if (offset < 0x80)
		return code_skip(code, at, 0x246c8948 | offset << 32, 5);
	return code_skip(code, at, 0x24ac8948 | offset << 32, 8);
}

/* How to find the frame address, once the caller's rbp has been saved. */
struct frame {
	uint8_t base;
	uint32_t offset;
};

static const struct frame by_rbp = { .base = X86_RBP, .offset = 16 };

static void has_frame(struct jitdump_rules *rules, size_t at, struct frame frame)
{
	jitdump__frame_is(rules, at, frame.base, frame.offset);
	jitdump__saved_at(rules, X86_RBP, 2);
}

static struct frame by_rsp(uint32_t size)
{
	return (struct frame){ .base = X86_RSP, .offset = size };
}

static void has_no_frame(struct jitdump_rules *rules, size_t at)
{
	jitdump__frame_is(rules, at, X86_RSP, 8);
	jitdump__saved_at(rules, X86_RBP, 0);
}

/* push rbp, and then either mov rbp, rsp or the rest of the frame. */
static bool describe_push(struct jitdump_rules *rules, struct jitdump_in code, size_t at,
			  uint32_t size, struct frame *frame)
{
	size_t pushed = at + 1;

	if (!skip(code, &at, PUSH_RBP))
		return false;
	if (skip(code, &at, MOV_RBP_RSP))
		*frame = by_rbp;
	else if (size < 16 || !skip_arithmetic(code, &at, SUB_RSP, size - 16))
		return false;
	has_frame(rules, pushed, by_rsp(16));
	has_frame(rules, at, *frame);
	return true;
}

/* Where C2 need not probe the stack, it makes the whole frame first and then saves rbp in it. */
static bool describe_store(struct jitdump_rules *rules, struct jitdump_in code, size_t at,
			   uint32_t size, struct frame *frame)
{
	size_t made;

	if (size < 16 || !skip_arithmetic(code, &at, SUB_RSP, size - 8))
		return false;
	made = at;
	if (!skip_saving_rbp(code, &at, size - 16))
		return false;
	jitdump__frame_is(rules, made, X86_RSP, size);
	has_frame(rules, at, *frame);
	if (skip(code, &at, MOV_RBP_RSP) &&
	    (size == 16 || skip_arithmetic(code, &at, ADD_RBP, size - 16))) {
		*frame = by_rbp;
		has_frame(rules, at, *frame);
	}
	return true;
}

/* What may stand between the end of the frame and the return: checks for safepoints, mostly. */
static const struct instruction {
	const char *start;
	size_t size;
} exit_instructions[] = {
	{ "\x49\x3b\x67", 4 },	/* cmp rsp, [r15 + n] */
	{ "\x49\x3b\xa7", 7 },
	{ "\x4d\x8b\x97", 7 },	/* mov r10, [r15 + n] */
	{ "\x41\x85\x02", 3 },	/* test [r10], eax */
	{ "\x49\x81\x7f", 8 },	/* cmp [r15 + n], 0 */
	{ "\x49\x83\x7f", 5 },
	{ "\x0f\x85", 6 },	/* jne */
	{ "\x0f\x87", 6 },	/* ja */
	{ "\xc5\xf8\x77", 3 },	/* vzeroupper */
	{}
};

static size_t skip_exit_instructions(struct jitdump_in code, size_t at)
{
	const struct instruction *known = exit_instructions;

	while (known->start) {
		size_t matched = at;

		if (skip(code, &matched, known->start)) {
			at += known->size;
			known = exit_instructions;
		} else {
			known++;
		}
	}
	return at;
}

/* Returns whether the instruction that ends at @at is add rsp, @size. */
static bool follows_release(struct jitdump_in code, size_t at, uint32_t size)
{
	size_t wide = at - 7, narrow = at - 4;

	return (at >= 7 && skip_arithmetic(code, &wide, ADD_RSP, size) && wide == at) ||
	       (at >= 4 && skip_arithmetic(code, &narrow, ADD_RSP, size) && narrow == at);
}

/* If the pop rbp or leave at @at starts a return, this describes it and returns its end. */
static size_t describe_exit(struct jitdump_rules *rules, struct jitdump_in code, size_t at,
			    uint32_t size, struct frame frame)
{
	bool released = size >= 16 && follows_release(code, at, size - 16);
	size_t end = skip_exit_instructions(code, at + 1);

	/* A method that passes an exception on leaves with a jump. */
	if (released && skip(code, &end, JMP))
		end += 4;
	else if (!skip(code, &end, RET))
		return at + 1;
	if (released)
		has_frame(rules, at, by_rsp(16));
	has_no_frame(rules, at + 1);
	if (end < code.size)
		has_frame(rules, end, frame);
	return end;
}

/*
 * C2's code for String.compareTo() pushes the difference of the lengths, at @at. At its end, one
 * path pops that into rax, and jumps over the other path's pop. This describes the comparison and
 * returns its end.
 */
static size_t describe_comparison(struct jitdump_rules *rules, struct jitdump_in code, size_t at,
				  uint32_t size)
{
	size_t pop = at;

	while ((pop = find(code, pop + 1, POP_RAX)) < code.size) {
		size_t jump = pop + 1, end;

		skip(code, &jump, HALVE_EAX);
		if (!skip(code, &jump, JMP_SHORT) || jump == code.size)
			continue;
		end = jump + code.data[jump];
		if (end == jump || !skip(code, &end, POP_RCX))
			continue;
		jitdump__frame_is(rules, at + 1, X86_RSP, size + 8);
		jitdump__frame_is(rules, pop + 1, X86_RSP, size);
		jitdump__frame_is(rules, jump + 1, X86_RSP, size + 8);
		jitdump__frame_is(rules, end, X86_RSP, size);
		return end;
	}
	return at + 1;
}

/* A match inside another instruction does no harm, as no sample has such an address. */
static void describe_body(struct jitdump_rules *rules, struct jitdump_in code, uint32_t size,
			  struct frame frame)
{
	/* Only a frame that is found from rsp is disturbed by a push. */
	size_t push = frame.base == X86_RSP ? 0 : code.size;
	size_t at = rules->at, pop = 0, leave = 0;

	while (at < code.size) {
		/* Searching is several times faster than looking at each byte. */
		if (push <= at)
			push = find(code, at, SUB_ECX_EDX PUSH_RCX CMOVLE_EDX_EAX);
		if (pop <= at)
			pop = find(code, at, POP_RBP);
		if (leave <= at)
			leave = find(code, at, LEAVE);
		at = pop < leave ? pop : leave;
		if (push < at)
			at = describe_comparison(rules, code, push + strlen(SUB_ECX_EDX), size);
		else if (at < code.size)
			at = describe_exit(rules, code, at, size, frame);
	}
}

/* The barrier at the entry of a method pushes a word of its own before it makes a frame. */
static bool describe_barrier(struct jitdump_rules *rules, struct jitdump_in code)
{
	size_t at = 0, pushed = strlen(PUSH_MINUS_1);

	if (!skip(code, &at, PUSH_MINUS_1 PUSH_RBP MOV_RBP_RSP))
		return false;
	jitdump__frame_is(rules, pushed, X86_RSP, 16);
	jitdump__frame_is(rules, pushed + strlen(PUSH_RBP), X86_RSP, 24);
	jitdump__frame_is(rules, at, X86_RBP, 24);
	jitdump__saved_at(rules, X86_RBP, 3);
	at = find(code, at, LEAVE ADD_RSP_8 RET);
	if (skip(code, &at, LEAVE)) {
		jitdump__frame_is(rules, at, X86_RSP, 16);
		jitdump__saved_at(rules, X86_RBP, 0);
		has_no_frame(rules, at + strlen(ADD_RSP_8));
	}
	return true;
}

static bool describe_framed(struct jitdump_rules *rules, struct jitdump_in code, uint32_t size)
{
	size_t limit = size ? MAX_PROLOGUE_START : 1;
	struct frame frame = by_rsp(size);
	bool found = false;

	if (describe_barrier(rules, code))
		return true;
	for (size_t at = 0; !found && at < limit && at < code.size; at++)
		found = describe_push(rules, code, at, size, &frame) ||
			describe_store(rules, code, at, size, &frame);
	if (!found && size < 16)
		return false;
	/* With a prologue that we do not know, the size is still right at every call. */
	if (!found)
		has_frame(rules, 0, frame);
	describe_body(rules, code, size, frame);
	return true;
}

/* Whoever calls the interpreter passes its own stack pointer in r13, and then moves rsp. */
static void returns_to_top(struct jitdump_rules *rules, size_t at, uint8_t callers_sp)
{
	has_no_frame(rules, at);
	jitdump__saved_at(rules, X86_RETURN, 1);
	jitdump__saved_in(rules, X86_RSP, callers_sp);
}

static void returns_to_register(struct jitdump_rules *rules, size_t at, uint8_t callers_sp,
				uint8_t return_address)
{
	jitdump__frame_is(rules, at, callers_sp, 0);
	jitdump__saved_in(rules, X86_RETURN, return_address);
}

/* The adapter to compiled code holds the return address in rax while it aligns the stack. */
static void describe_adapter_to_compiled(struct jitdump_rules *rules, struct jitdump_in code)
{
	size_t loaded = 0, pushed = find(code, 0, ALIGN_RSP PUSH_RAX);

	if (!skip(code, &loaded, LOAD_RAX_FROM_TOP) && !skip(code, &loaded, MOV_R11_RSP POP_RAX))
		return;
	if (!skip(code, &pushed, ALIGN_RSP PUSH_RAX))
		return;
	returns_to_register(rules, loaded, X86_R13, X86_RAX);
	has_no_frame(rules, pushed);
	jitdump__saved_at(rules, X86_RETURN, 1);
}

/*
 * The adapter from compiled code may first call into the JVM to patch its caller, with rsp saved
 * in r13. It then makes room for the arguments below the return address.
 */
static void describe_adapter_from_compiled(struct jitdump_rules *rules, struct jitdump_in code)
{
	size_t at = find(code, 0, MOV_R13_RSP LOAD_RAX_FROM_TOP);

	if (skip(code, &at, MOV_R13_RSP)) {
		jitdump__frame_is(rules, at, X86_R13, 8);
		at = find(code, at, MOV_RSP_R13);
		if (!skip(code, &at, MOV_RSP_R13))
			return;
		jitdump__frame_is(rules, at, X86_RSP, 8);
	}
	if (skip(code, &at, POP_RAX MOV_R13_RSP)) {
		returns_to_register(rules, at, X86_R13, X86_RAX);
		at = find(code, at, STORE_RAX_AT_TOP);
		if (skip(code, &at, STORE_RAX_AT_TOP))
			returns_to_top(rules, at, X86_R13);
	} else if (skip(code, &at, LEA_R13_RSP_8)) {
		if (skip(code, &at, POP_RAX)) {
			returns_to_register(rules, at, X86_R13, X86_RAX);
			at = find(code, at, PUSH_RAX) + 1;
		}
		if (at < code.size)
			returns_to_top(rules, at, X86_R13);
	}
}

static void describe_adapters(struct jitdump_rules *rules, struct jitdump_in code)
{
	describe_adapter_to_compiled(rules, code);
	describe_adapter_from_compiled(rules, code);
}

static void is_interpreted(struct jitdump_rules *rules, size_t at)
{
	has_frame(rules, at, by_rbp);
	jitdump__saved_at(rules, X86_RETURN, 1);
	jitdump__saved_at(rules, X86_RSP, SENDER_SP_SLOTS);
}

/* A return takes the caller's stack pointer into rbx, and the return address into r13. */
static void describe_bytecodes(struct jitdump_rules *rules, struct jitdump_in code, size_t at)
{
	while (at < code.size) {
		is_interpreted(rules, at);
		at = find(code, at, LEAVE POP_R13 MOV_RSP_RBX);
		if (!skip(code, &at, LEAVE))
			return;
		returns_to_top(rules, at, X86_RBX);
		skip(code, &at, POP_R13);
		returns_to_register(rules, at, X86_RBX, X86_R13);
		jitdump__saved_in(rules, X86_RSP, X86_RBX);
		skip(code, &at, MOV_RSP_RBX);
		skip(code, &at, JMP_R13);
	}
}

/* An entry holds the return address in rax while it pushes the local variables. */
static void describe_method_entry(struct jitdump_rules *rules, struct jitdump_in code, size_t at)
{
	size_t popped = find(code, at, POP_RAX LEA_R14_LOCALS) + 1;
	size_t pushed = find(code, popped, PUSH_RAX PUSH_RBP MOV_RBP_RSP) + 1;

	returns_to_top(rules, at, X86_R13);
	/* The entries of some small methods, such as Math.sqrt(), make no frame. */
	if (pushed >= code.size)
		return;
	returns_to_register(rules, popped, X86_R13, X86_RAX);
	returns_to_top(rules, pushed, X86_R13);
	has_frame(rules, pushed + 1, by_rsp(16));
	describe_bytecodes(rules, code, pushed + strlen(PUSH_RBP MOV_RBP_RSP));
}

const struct unwind_ops unwind_x86_64 = {
	.framed = describe_framed,
	.adapters = describe_adapters,
	.bytecodes = describe_bytecodes,
	.method_entry = describe_method_entry,
};
