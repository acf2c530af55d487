// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "util/base/cursor.h"
#include "util/symbol/cfi.h"

/* Compilers remember one state at a time. */
#define MAX_REMEMBERED		8
#define MAX_AUGMENTATION	16

/* What functions have in common (a CIE). */
struct common {
	u64 offset;
	u64 code_factor;
	s64 data_factor;
	u64 return_address;
	u8 encoding;
	bool has_data, is_signal;
	struct pl_cursor program;
};

/* One function (an FDE). */
struct function {
	struct common common;
	u64 start, size;
	struct pl_cursor program;
};

struct machine {
	const struct pl_cfi *cfi;
	const struct common *common;
	u64 location, goal;
	struct pl_frame_rules *now, initial, remembered[MAX_REMEMBERED];
	unsigned int nr_remembered;
};

static u64 get_signed(struct pl_cursor *cursor, size_t size)
{
	unsigned int spare = 64 - 8 * size;

	return (s64)(pl_get(cursor, size) << spare) >> spare;
}

static u64 get_number(struct pl_cursor *cursor, u8 encoding)
{
	u8 width = encoding & 7;
	size_t size = width == DW_EH_PE_absptr ? 8 : 1 << (width - 1);

	if (width == DW_EH_PE_uleb128)
		return encoding & DW_EH_PE_signed ? (u64)pl_get_sleb(cursor) : pl_get_uleb(cursor);
	if (size > 8) {
		pl_cursor_fail(cursor);
		return 0;
	}
	return encoding & DW_EH_PE_signed ? get_signed(cursor, size) : pl_get(cursor, size);
}

static u64 get_address(const struct pl_cfi *cfi, struct pl_cursor *cursor, u8 encoding)
{
	u64 here = cfi->address + (cursor->pos - cfi->bytes.data);
	u64 number = get_number(cursor, encoding);

	if ((encoding & 0xf0) == DW_EH_PE_pcrel)
		return here + number;
	if (encoding & 0xf0)
		pl_cursor_fail(cursor);
	return number;
}

/* The frame around either kind of entry. */
struct entry {
	struct pl_cursor body;
	u64 next;
	bool is_common;
	u64 common_offset;
};

static bool read_entry(const struct pl_cfi *cfi, u64 offset, struct entry *entry)
{
	struct pl_cursor table = pl_cursor_over(cfi->bytes.data, cfi->bytes.size, cfi->swap);
	size_t id_size = 4;
	const u8 *body;
	u64 length, id;

	pl_get_bytes(&table, offset);
	length = pl_get32(&table);
	if (length == UINT32_MAX) {
		length = pl_get64(&table);
		id_size = cfi->is_debug_frame ? 8 : 4;
	}
	body = pl_get_bytes(&table, length);
	if (table.failed || length < id_size)
		return false;
	entry->next = pl_cursor_offset(&table);
	entry->body = pl_cursor_over(body, length, cfi->swap);
	id = get_signed(&entry->body, id_size);
	entry->is_common = id == (cfi->is_debug_frame ? UINT64_MAX : 0);
	entry->common_offset = cfi->is_debug_frame ? id : entry->next - length - id;
	return true;
}

static struct pl_cursor get_block(struct pl_cursor *cursor)
{
	u64 size = pl_get_uleb(cursor);
	const u8 *bytes = pl_get_bytes(cursor, size);

	return pl_cursor_over(bytes, bytes ? size : 0, cursor->swap);
}

static void read_augmentation(struct common *common, const char *letters, struct pl_cursor data)
{
	for (; *letters; letters++) {
		if (*letters == 'R')
			common->encoding = pl_get8(&data);
		else if (*letters == 'P')
			get_number(&data, pl_get8(&data));
		else if (*letters == 'L')
			pl_get_bytes(&data, 1);
		else if (*letters == 'S')
			common->is_signal = true;
	}
}

static bool read_common(const struct pl_cfi *cfi, u64 offset, struct common *common)
{
	struct pl_cursor *body = &common->program;
	const char *letters;
	struct entry entry;
	u8 version;

	if (!read_entry(cfi, offset, &entry) || !entry.is_common)
		return false;
	*common = (struct common){ .offset = offset, .program = entry.body };
	version = pl_get8(body);
	if (!memchr(body->pos, 0, min(pl_cursor_left(body), MAX_AUGMENTATION)))
		return false;
	letters = pl_get_string(body);
	if (version >= 4)
		pl_get_bytes(body, 2);	/* the sizes of an address and of a segment */
	common->code_factor = pl_get_uleb(body);
	common->data_factor = pl_get_sleb(body);
	common->return_address = version == 1 ? pl_get8(body) : pl_get_uleb(body);
	common->has_data = *letters == 'z';
	if (common->has_data)
		read_augmentation(common, letters, get_block(body));
	return !body->failed && (common->has_data || !*letters) &&
	       common->return_address < PL_MAX_FRAME_REGISTERS;
}

/* @function may hold the one before, which mostly has the same common part. */
static bool read_function(const struct pl_cfi *cfi, const struct entry *entry,
			  struct function *function)
{
	struct common *common = &function->common;
	struct pl_cursor *body = &function->program;

	if ((!common->program.start || common->offset != entry->common_offset) &&
	    !read_common(cfi, entry->common_offset, common)) {
		common->program.start = NULL;
		return false;
	}
	*body = entry->body;
	function->start = get_address(cfi, body, common->encoding);
	function->size = get_number(body, common->encoding);
	if (common->has_data)
		get_block(body);
	return !body->failed;
}

int pl_cfi_index(struct pl_cfi *cfi)
{
	struct function function = {};
	struct entry entry;

	for (u64 offset = 0; read_entry(cfi, offset, &entry); offset = entry.next) {
		if (!entry.is_common && read_function(cfi, &entry, &function) && function.size &&
		    pl_vec_push(&cfi->functions, (struct pl_keyed){ function.start, offset }))
			return -ENOMEM;
	}
	return pl_sort_keyed(cfi->functions.at, cfi->functions.nr);
}

/* Registers beyond ours, such as vectors, never lead to a caller. */
static void set_rule(struct machine *machine, u64 number, struct pl_frame_rule rule)
{
	if (number < PL_MAX_FRAME_REGISTERS)
		machine->now->registers[number] = rule;
}

static void restore_rule(struct machine *machine, u64 number)
{
	if (number < PL_MAX_FRAME_REGISTERS)
		machine->now->registers[number] = machine->initial.registers[number];
}

static s64 get_factored(const struct machine *machine, struct pl_cursor *program, bool is_signed)
{
	u64 number = is_signed ? (u64)pl_get_sleb(program) : pl_get_uleb(program);

	return number * machine->common->data_factor;
}

static u32 get_register(struct pl_cursor *program)
{
	u64 number = pl_get_uleb(program);

	return min(number, PL_MAX_FRAME_REGISTERS);
}

static struct pl_frame_rule get_expression(struct pl_cursor *program, enum pl_frame_rule_kind kind)
{
	struct pl_cursor block = get_block(program);

	return (struct pl_frame_rule){ kind, .expression = { block.pos, pl_cursor_left(&block) } };
}

/* The instructions whose first operand is a register that gets a new rule. */
static bool change_register(struct machine *machine, u8 op, struct pl_cursor *program)
{
	u32 number = get_register(program);
	struct pl_frame_rule rule = {};

	switch (op) {
	case DW_CFA_restore_extended:
		restore_rule(machine, number);
		return true;
	case DW_CFA_same_value:
		break;
	case DW_CFA_undefined:
		rule.kind = PL_RULE_UNDEFINED;
		break;
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		rule.kind = PL_RULE_AT_CFA;
		rule.offset = get_factored(machine, program, op == DW_CFA_offset_extended_sf);
		break;
	case DW_CFA_GNU_negative_offset_extended:
		rule.kind = PL_RULE_AT_CFA;
		rule.offset = -(u64)get_factored(machine, program, false);
		break;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		rule.kind = PL_RULE_IS_CFA;
		rule.offset = get_factored(machine, program, op == DW_CFA_val_offset_sf);
		break;
	case DW_CFA_register:
		rule = (struct pl_frame_rule){ PL_RULE_IS_REGISTER, get_register(program) };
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
	set_rule(machine, number, rule);
	return true;
}

static bool execute_extended(struct machine *machine, u8 op, struct pl_cursor *program)
{
	struct pl_frame_rule *cfa = &machine->now->cfa;

	switch (op) {
	case DW_CFA_nop:
	case DW_CFA_AARCH64_negate_ra_state:	/* the unwinder strips every signature */
		return true;
	case DW_CFA_GNU_args_size:
		pl_get_uleb(program);
		return true;
	case DW_CFA_set_loc:
		machine->location = get_address(machine->cfi, program, machine->common->encoding);
		return true;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		machine->location += pl_get(program, 1 << (op - DW_CFA_advance_loc1)) *
				     machine->common->code_factor;
		return true;
	case DW_CFA_remember_state:
		if (machine->nr_remembered == MAX_REMEMBERED)
			return false;
		machine->remembered[machine->nr_remembered++] = *machine->now;
		return true;
	case DW_CFA_restore_state:
		if (!machine->nr_remembered)
			return false;
		*machine->now = machine->remembered[--machine->nr_remembered];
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
			cfa->offset = get_factored(machine, program, true);
		else
			cfa->offset = pl_get_uleb(program);
		return true;
	case DW_CFA_def_cfa_expression:
		/* Hand-written code goes back to a register later, and counts on the old offset. */
		cfa->kind = PL_RULE_IS_EXPRESSION;
		cfa->expression = get_expression(program, cfa->kind).expression;
		return true;
	default:
		return change_register(machine, op, program);
	}
}

static bool execute(struct machine *machine, struct pl_cursor program)
{
	while (pl_cursor_left(&program) && machine->location <= machine->goal) {
		u8 op = pl_get8(&program), operand = op & 0x3f;

		if (op - operand == DW_CFA_advance_loc)
			machine->location += operand * machine->common->code_factor;
		else if (op - operand == DW_CFA_offset)
			set_rule(machine, operand, (struct pl_frame_rule){ PL_RULE_AT_CFA,
				 .offset = get_factored(machine, &program, false) });
		else if (op - operand == DW_CFA_restore)
			restore_rule(machine, operand);
		else if (!execute_extended(machine, op, &program))
			return false;
	}
	return !program.failed;
}

bool pl_cfi_rules(const struct pl_cfi *cfi, u64 address, struct pl_frame_rules *rules)
{
	size_t past = pl_bisect(i, cfi->functions.nr, cfi->functions.at[i].key > address);
	struct function function = {};
	struct machine machine;
	struct entry entry;

	if (!past || !read_entry(cfi, cfi->functions.at[past - 1].value, &entry) ||
	    !read_function(cfi, &entry, &function) || address - function.start >= function.size)
		return false;
	*rules = (struct pl_frame_rules){
		.cfa.kind = PL_RULE_UNDEFINED,
		.return_address = function.common.return_address,
		.is_signal = function.common.is_signal,
	};
	machine = (struct machine){ cfi, &function.common, function.start, address, rules };
	if (!execute(&machine, function.common.program))
		return false;
	machine.initial = *rules;
	return execute(&machine, function.program) && rules->cfa.kind != PL_RULE_UNDEFINED;
}
