// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "util/base/cursor.h"
#include "util/symbol/frame.h"

#define MAX_DEPTH	32
#define MAX_STEPS	256	/* expressions can loop */

/* Any fault fails the cursor, which ends the run. */
struct evaluator {
	struct pl_cursor code;
	const struct pl_frame_registers *registers;
	struct pl_stack_dump *stack;
	u64 values[MAX_DEPTH];
	size_t depth;
};

static bool require(struct evaluator *evaluator, bool condition)
{
	if (!condition)
		pl_cursor_fail(&evaluator->code);
	return condition;
}

static void push(struct evaluator *evaluator, u64 value)
{
	if (require(evaluator, evaluator->depth < MAX_DEPTH))
		evaluator->values[evaluator->depth++] = value;
}

static u64 peek(struct evaluator *evaluator, size_t below)
{
	if (!require(evaluator, below < evaluator->depth))
		return 0;
	return evaluator->values[evaluator->depth - 1 - below];
}

static u64 pop(struct evaluator *evaluator)
{
	return require(evaluator, evaluator->depth) ? evaluator->values[--evaluator->depth] : 0;
}

/* Moves the top value beneath the @count - 1 below it. */
static void sink(struct evaluator *evaluator, size_t count)
{
	u64 top = peek(evaluator, 0), *bottom;

	if (!require(evaluator, count <= evaluator->depth))
		return;
	bottom = &evaluator->values[evaluator->depth - count];
	memmove(bottom + 1, bottom, (count - 1) * sizeof(*bottom));
	*bottom = top;
}

static u64 load(struct evaluator *evaluator, u8 size)
{
	u64 value = 0;

	require(evaluator, (size == 1 || size == 2 || size == 4 || size == 8) &&
		pl_stack_dump_read(evaluator->stack, pop(evaluator), size, &value));
	return value;
}

static u64 register_plus_offset(struct evaluator *evaluator, u64 number)
{
	u64 value = 0;

	require(evaluator, pl_frame_register(evaluator->registers, number, &value));
	return value + pl_get_sleb(&evaluator->code);
}

/* DW_OP_const1u to DW_OP_const8s: the sizes double, each unsigned and then signed. */
static u64 constant(struct evaluator *evaluator, unsigned int rank)
{
	size_t size = 1 << rank / 2;
	unsigned int spare = rank % 2 ? 64 - 8 * size : 0;

	return (s64)(pl_get(&evaluator->code, size) << spare) >> spare;
}

static void branch(struct evaluator *evaluator, bool taken)
{
	struct pl_cursor *code = &evaluator->code;
	s16 distance = pl_get16(code);
	size_t target = pl_cursor_offset(code) + distance;

	if (taken && !code->failed &&
	    require(evaluator, target <= (size_t)(code->end - code->start)))
		code->pos = code->start + target;
}

static u64 combine(struct evaluator *evaluator, u8 op)
{
	u64 b = pop(evaluator), a = pop(evaluator);

	switch (op) {
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_div:
		if (b == UINT64_MAX)
			return -a;
		return require(evaluator, b) ? (s64)a / (s64)b : 0;
	case DW_OP_mod:
		return require(evaluator, b) && b ? a % b : 0;
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	case DW_OP_shr:
		return b < 64 ? a >> b : 0;
	case DW_OP_shra:
		return (s64)a >> min(b, 63);
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_lt:
		return (s64)a < (s64)b;
	case DW_OP_le:
		return (s64)a <= (s64)b;
	case DW_OP_gt:
		return (s64)a > (s64)b;
	case DW_OP_ge:
		return (s64)a >= (s64)b;
	default:
		return require(evaluator, false);
	}
}

/* The operations that leave one new value on top. */
static u64 compute(struct evaluator *evaluator, u8 op)
{
	struct pl_cursor *code = &evaluator->code;
	u64 value;

	switch (op) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return op - DW_OP_lit0;
	case DW_OP_const1u ... DW_OP_const8s:
		return constant(evaluator, op - DW_OP_const1u);
	case DW_OP_constu:
		return pl_get_uleb(code);
	case DW_OP_consts:
		return pl_get_sleb(code);
	case DW_OP_breg0 ... DW_OP_breg31:
		return register_plus_offset(evaluator, op - DW_OP_breg0);
	case DW_OP_bregx:
		return register_plus_offset(evaluator, pl_get_uleb(code));
	case DW_OP_deref:
		return load(evaluator, 8);
	case DW_OP_deref_size:
		return load(evaluator, pl_get8(code));
	case DW_OP_dup:
		return peek(evaluator, 0);
	case DW_OP_over:
		return peek(evaluator, 1);
	case DW_OP_pick:
		return peek(evaluator, pl_get8(code));
	case DW_OP_plus_uconst:
		return pop(evaluator) + pl_get_uleb(code);
	case DW_OP_neg:
		return -pop(evaluator);
	case DW_OP_not:
		return ~pop(evaluator);
	case DW_OP_abs:
		value = pop(evaluator);
		return (s64)value < 0 ? -value : value;
	default:
		return combine(evaluator, op);
	}
}

bool pl_frame_evaluate(struct pl_bytes expression, const struct pl_frame_registers *registers,
		       struct pl_stack_dump *stack, const u64 *cfa, u64 *result)
{
	struct evaluator evaluator = {
		.code = pl_cursor_over(expression.data, expression.size, stack->swap),
		.registers = registers,
		.stack = stack,
	};

	if (cfa)
		push(&evaluator, *cfa);
	for (int steps = 0; pl_cursor_left(&evaluator.code); steps++) {
		u8 op = pl_get8(&evaluator.code);

		if (steps == MAX_STEPS)
			return false;
		if (op == DW_OP_skip || op == DW_OP_bra)
			branch(&evaluator, op == DW_OP_skip || pop(&evaluator));
		else if (op == DW_OP_swap || op == DW_OP_rot)
			sink(&evaluator, op == DW_OP_swap ? 2 : 3);
		else if (op == DW_OP_drop)
			pop(&evaluator);
		else if (op != DW_OP_nop)
			push(&evaluator, compute(&evaluator, op));
	}
	*result = pop(&evaluator);
	return !evaluator.code.failed;
}
