// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <elf.h>

#include "util/base/cursor.h"
#include "util/symbol/cfi.h"

/* Compilers remember one state at a time. */
#define MAX_REMEMBERED 8

struct interpreter {
	const struct pl_fde *fde;
	bool swap;
	u64 location, goal;
	struct pl_frame_rules *now, initial, remembered[MAX_REMEMBERED];
	unsigned int nr_remembered;
};

int pl_cfi_index(struct pl_cfi *cfi)
{
	struct pl_fde fde;
	u64 offset = 0;
	int found;

	while ((found = pl_fde_next(&cfi->table, &offset, &fde))) {
		struct pl_keyed function;

		if (found < 0 || !fde.size)
			continue;
		function = (struct pl_keyed){ .key = fde.start, .value = fde.offset };
		if (pl_vec_push(&cfi->functions, function))
			return -ENOMEM;
	}
	return pl_sort_keyed(cfi->functions.at, cfi->functions.nr);
}

/* Registers beyond ours, such as vectors, never lead to a caller. */
static void set_rule(struct interpreter *state, u64 number, struct pl_frame_rule rule)
{
	if (number < PL_MAX_FRAME_REGISTERS)
		state->now->registers[number] = rule;
}

static void restore_rule(struct interpreter *state, u64 number)
{
	if (number < PL_MAX_FRAME_REGISTERS)
		state->now->registers[number] = state->initial.registers[number];
}

static s64 get_factored(const struct interpreter *state, struct pl_cursor *program, bool is_signed)
{
	u64 number = is_signed ? (u64)pl_get_sleb(program) : pl_get_uleb(program);

	return number * state->fde->data_align;
}

static u32 get_register(struct pl_cursor *program)
{
	u64 number = pl_get_uleb(program);

	return min(number, PL_MAX_FRAME_REGISTERS);
}

static struct pl_frame_rule get_expression(struct pl_cursor *program, enum pl_frame_rule_kind kind)
{
	u64 size = pl_get_uleb(program);

	return (struct pl_frame_rule){
		.kind = kind,
		.expression = { .data = pl_get_bytes(program, size), .size = size },
	};
}

/* The instructions whose first operand is a register that gets a new rule. */
static bool change_register(struct interpreter *state, u8 op, struct pl_cursor *program)
{
	u32 number = get_register(program);
	struct pl_frame_rule rule = {};

	switch (op) {
	case DW_CFA_restore_extended:
		restore_rule(state, number);
		return true;
	case DW_CFA_same_value:
		break;
	case DW_CFA_undefined:
		rule.kind = PL_RULE_UNDEFINED;
		break;
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		rule.kind = PL_RULE_AT_CFA;
		rule.offset = get_factored(state, program, op == DW_CFA_offset_extended_sf);
		break;
	case DW_CFA_GNU_negative_offset_extended:
		rule.kind = PL_RULE_AT_CFA;
		rule.offset = -(u64)get_factored(state, program, false);
		break;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		rule.kind = PL_RULE_IS_CFA;
		rule.offset = get_factored(state, program, op == DW_CFA_val_offset_sf);
		break;
	case DW_CFA_register:
		rule.kind = PL_RULE_IS_REGISTER;
		rule.base = get_register(program);
		break;
	case DW_CFA_expression:
		rule = get_expression(program, PL_RULE_AT_EXPRESSION);
		break;
	case DW_CFA_val_expression:
		rule = get_expression(program, PL_RULE_IS_EXPRESSION);
		break;
	default:
		return false;
	}
	set_rule(state, number, rule);
	return true;
}

static bool execute_extended(struct interpreter *state, u8 op, struct pl_cursor *program)
{
	struct pl_frame_rule *cfa = &state->now->cfa;

	switch (op) {
	case DW_CFA_nop:
	case DW_CFA_AARCH64_negate_ra_state:	/* the unwinder strips every signature */
		return true;
	case DW_CFA_GNU_args_size:
		pl_get_uleb(program);
		return true;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		state->location += pl_get(program, 1 << (op - DW_CFA_advance_loc1)) *
				   state->fde->code_align;
		return true;
	case DW_CFA_remember_state:
		if (state->nr_remembered == MAX_REMEMBERED)
			return false;
		state->remembered[state->nr_remembered++] = *state->now;
		return true;
	case DW_CFA_restore_state:
		if (!state->nr_remembered)
			return false;
		*state->now = state->remembered[--state->nr_remembered];
		return true;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
		cfa->kind = PL_RULE_IS_REGISTER;
		cfa->base = get_register(program);
		if (op == DW_CFA_def_cfa_register)
			return true;
		fallthrough;
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
		if (op == DW_CFA_def_cfa_sf || op == DW_CFA_def_cfa_offset_sf)
			cfa->offset = get_factored(state, program, true);
		else
			cfa->offset = pl_get_uleb(program);
		return true;
	case DW_CFA_def_cfa_expression:
		/* Hand-written code goes back to a register later, and counts on the old offset. */
		cfa->kind = PL_RULE_IS_EXPRESSION;
		cfa->expression = get_expression(program, cfa->kind).expression;
		return true;
	default:
		return change_register(state, op, program);
	}
}

static bool execute(struct interpreter *state, struct pl_bytes instructions)
{
	struct pl_cursor program = pl_cursor_over(instructions.data, instructions.size,
						  state->swap);

	while (pl_cursor_left(&program) && state->location <= state->goal) {
		u8 op = pl_get8(&program), operand = op & 0x3f;

		if (op - operand == DW_CFA_advance_loc)
			state->location += operand * state->fde->code_align;
		else if (op - operand == DW_CFA_offset)
			set_rule(state, operand, (struct pl_frame_rule){
				.kind = PL_RULE_AT_CFA,
				.offset = get_factored(state, &program, false),
			});
		else if (op - operand == DW_CFA_restore)
			restore_rule(state, operand);
		else if (!execute_extended(state, op, &program))
			return false;
	}
	return !program.failed;
}

bool pl_cfi_rules(const struct pl_cfi *cfi, u64 address, struct pl_frame_rules *rules)
{
	size_t past = pl_bisect(i, cfi->functions.nr, cfi->functions.at[i].key > address);
	u64 offset = past ? cfi->functions.at[past - 1].value : 0;
	struct interpreter state;
	struct pl_fde fde;

	if (!past || pl_fde_next(&cfi->table, &offset, &fde) <= 0 ||
	    address - fde.start >= fde.size || fde.return_register >= PL_MAX_FRAME_REGISTERS)
		return false;
	*rules = (struct pl_frame_rules){
		.cfa.kind = PL_RULE_UNDEFINED,
		.return_address = fde.return_register,
		.is_signal = strchr(fde.marks, 'S'),
	};
	state = (struct interpreter){
		.fde = &fde,
		.swap = cfi->table.swap,
		.location = fde.start,
		.goal = address,
		.now = rules,
	};
	if (!execute(&state, fde.initial_instructions))
		return false;
	state.initial = *rules;
	return execute(&state, fde.instructions) && rules->cfa.kind != PL_RULE_UNDEFINED;
}

bool pl_frameless_rules(u16 machine, u32 depth, struct pl_frame_rules *rules)
{
	const struct pl_arch *arch = machine == EM_X86_64 ? &pl_arch_x86 : &pl_arch_arm64;
	const struct pl_frame_abi *abi = arch->frame_abi;

	*rules = (struct pl_frame_rules){
		.cfa = { .kind = PL_RULE_IS_REGISTER, .base = abi->sp, .offset = depth },
		.return_address = abi->return_address,
	};
	/* Without a link register, the call has pushed the return address. */
	if (abi->return_address == abi->pc) {
		rules->cfa.offset += 8;
		rules->registers[abi->pc].kind = PL_RULE_AT_CFA;
		rules->registers[abi->pc].offset = -8;
	}
	return machine == EM_X86_64 || machine == EM_AARCH64;
}
