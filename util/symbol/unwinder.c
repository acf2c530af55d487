// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/table.h"
#include "util/symbol/internal.h"
#include "util/symbol/unwinder.h"

struct change {
	u32 number;
	struct pl_frame_rule rule;
};

/* The rules at one place, without those that change nothing. */
struct step {
	struct step_key {
		u64 tables;	/* the dso, or the JIT function's bytes */
		u64 place;
	} key;
	bool has_rules, is_signal, is_outermost;
	u8 return_address, nr_changes;
	u32 first_change;
	struct pl_frame_rule cfa;
};

struct jit_tables {
	u64 bytes;
	struct pl_cfi cfi;
};

struct pl_unwinder {
	const struct pl_frame_abi *abi;
	bool swap;
	pl_find_code_fn find_code;
	void *context;
	struct pl_table steps, jit_tables;
	PL_VEC(struct change) changes;
	PL_VEC(struct pl_frame_pointers) frames;
	struct pl_unwind_details details;
};

struct frame {
	struct pl_frame_registers registers;
	bool was_interrupted;	/* so its pc is no return address */
	bool sp_is_estimate;
	bool is_outermost;
};

struct pl_unwinder *pl_unwinder_new(const struct pl_frame_abi *abi, bool swap,
				    pl_find_code_fn find_code, void *context)
{
	struct pl_unwinder *unwinder = malloc(sizeof(*unwinder));

	if (unwinder)
		*unwinder = (struct pl_unwinder){
			.abi = abi,
			.swap = swap,
			.find_code = find_code,
			.context = context,
			.steps = PL_TABLE(struct step, key),
			.jit_tables = PL_TABLE(struct jit_tables, bytes),
		};
	return unwinder;
}

void pl_unwinder_free(struct pl_unwinder *unwinder)
{
	if (!unwinder)
		return;
	pl_table_for_each(struct jit_tables, tables, &unwinder->jit_tables)
		pl_cfi_free(&tables->cfi);
	pl_table_free(&unwinder->jit_tables);
	pl_table_free(&unwinder->steps);
	pl_vec_free(&unwinder->changes);
	pl_vec_free(&unwinder->frames);
	free(unwinder);
}

/* Places count from the tables, which puts the code below 0; this keeps them in order. */
#define JIT_ORIGIN BIT_ULL(62)

static int find_jit_rules(struct pl_unwinder *unwinder, struct pl_bytes eh_frame, u64 place,
			  struct pl_frame_rules *rules)
{
	u64 key = (uintptr_t)eh_frame.data;
	struct jit_tables *tables = pl_table_add(&unwinder->jit_tables, &key);

	if (!tables)
		return -ENOMEM;
	if (!tables->cfi.table.bytes.data) {
		tables->cfi.table = (struct pl_frame_table){
			.bytes = eh_frame,
			.address = JIT_ORIGIN,
			.swap = unwinder->swap,
			.is_64bit = true,
		};
		if (pl_cfi_index(&tables->cfi))
			return -ENOMEM;
	}
	return pl_cfi_rules(&tables->cfi, place, rules);
}

static int condense(struct pl_unwinder *unwinder, const struct pl_frame_rules *rules,
		    struct step *step)
{
	step->has_rules = true;
	step->is_signal = rules->is_signal;
	step->is_outermost = rules->registers[rules->return_address].kind == PL_RULE_UNDEFINED;
	step->return_address = rules->return_address;
	step->cfa = rules->cfa;
	step->first_change = unwinder->changes.nr;
	for (u32 number = 0; number < unwinder->abi->nr_registers; number++) {
		struct change change = { .number = number, .rule = rules->registers[number] };

		if (change.rule.kind == PL_RULE_SAME)
			continue;
		if (pl_vec_push(&unwinder->changes, change))
			return -ENOMEM;
		step->nr_changes++;
	}
	return 0;
}

/* The rules of @dso, or else of @eh_frame, valid until the next call. NULL without memory. */
static const struct step *find_step(struct pl_unwinder *unwinder, struct pl_dso *dso,
				    struct pl_bytes eh_frame, u64 place)
{
	struct step_key key = {
		.tables = dso ? (uintptr_t)dso : (uintptr_t)eh_frame.data,
		.place = place,
	};
	struct step *known = pl_table_find(&unwinder->steps, &key), step;
	struct pl_frame_rules rules;
	int found;

	if (likely(known))
		return known;
	step = (struct step){ .key = key };
	found = dso ? pl_dso_frame_rules(dso, place, &rules) :
		      find_jit_rules(unwinder, eh_frame, place, &rules);
	if (found < 0 || (found && condense(unwinder, &rules, &step)))
		return NULL;
	known = pl_table_add(&unwinder->steps, &key);
	if (known)
		*known = step;
	return known;
}

static void set_register(struct frame *frame, unsigned int number, u64 value)
{
	frame->registers.values[number] = value;
	frame->registers.known |= BIT_ULL(number);
}

static bool apply(const struct pl_frame_rule *rule, const struct frame *frame,
		  struct pl_stack_dump *stack, const u64 *cfa, u64 *value)
{
	switch (rule->kind) {
	case PL_RULE_AT_CFA:
		return cfa && pl_stack_dump_read(stack, *cfa + rule->offset, 8, value);
	case PL_RULE_IS_CFA:
		*value = cfa ? *cfa + rule->offset : 0;
		return cfa;
	case PL_RULE_IS_REGISTER:
		if (!pl_frame_register(&frame->registers, rule->base, value))
			return false;
		*value += rule->offset;
		return true;
	case PL_RULE_AT_EXPRESSION:
		return pl_frame_evaluate(rule->expression, &frame->registers, stack, cfa, value) &&
		       pl_stack_dump_read(stack, *value, 8, value);
	case PL_RULE_IS_EXPRESSION:
		return pl_frame_evaluate(rule->expression, &frame->registers, stack, cfa, value);
	case PL_RULE_SAME:
	case PL_RULE_UNDEFINED:
	default:
		return false;
	}
}

static const struct change *change_at(const struct pl_unwinder *unwinder, const struct step *step,
				      size_t index)
{
	return &unwinder->changes.at[step->first_change + index];
}

static bool find_cfa(const struct pl_unwinder *unwinder, const struct step *step,
		     struct pl_stack_dump *stack, const struct frame *frame, u64 *cfa)
{
	const struct pl_frame_abi *abi = unwinder->abi;

	/* Without a true sp, go by the frame pointer: it points to where its old value is. */
	if (frame->sp_is_estimate && step->cfa.kind == PL_RULE_IS_REGISTER &&
	    step->cfa.base == abi->sp) {
		for (size_t i = 0; i < step->nr_changes; i++) {
			const struct change *change = change_at(unwinder, step, i);

			if (change->number == abi->fp && change->rule.kind == PL_RULE_AT_CFA) {
				*cfa = frame->registers.values[abi->fp] - change->rule.offset;
				return true;
			}
		}
	}
	return apply(&step->cfa, frame, stack, NULL, cfa);
}

/* Compilers leave a rule standing after its register is popped; the dump lacks that slot. */
static bool was_popped(const struct pl_frame_rule *rule, const struct pl_stack_dump *stack, u64 cfa)
{
	return rule->kind == PL_RULE_AT_CFA && cfa >= stack->address &&
	       cfa + rule->offset < stack->address;
}

static bool follow_rules(const struct pl_unwinder *unwinder, const struct step *step,
			 struct pl_stack_dump *stack, struct frame *frame)
{
	const struct pl_frame_abi *abi = unwinder->abi;
	u64 values[PL_MAX_FRAME_REGISTERS], found = 0, lost = 0, cfa, pc;

	if (!find_cfa(unwinder, step, stack, frame, &cfa))
		return false;
	/* Every rule speaks of the callee's registers, so none may change before the last. */
	for (size_t i = 0; i < step->nr_changes; i++) {
		const struct change *change = change_at(unwinder, step, i);

		if (apply(&change->rule, frame, stack, &cfa, &values[change->number]))
			found |= BIT_ULL(change->number);
		else if (!was_popped(&change->rule, stack, cfa))
			lost |= BIT_ULL(change->number);
	}
	frame->registers.known &= ~(lost | BIT_ULL(abi->pc));
	set_register(frame, abi->sp, cfa);
	for (; found; found &= found - 1)
		set_register(frame, __builtin_ctzll(found), values[__builtin_ctzll(found)]);
	if (!pl_frame_register(&frame->registers, step->return_address, &pc))
		return false;

	/* The call overwrote the caller's link register. */
	if (!step->is_signal)
		frame->registers.known &= ~BIT_ULL(step->return_address);
	set_register(frame, abi->pc, pc);
	frame->was_interrupted = step->is_signal;
	frame->sp_is_estimate = false;
	return true;
}

/* A frame pointer points to two words: the caller's frame pointer, and the return address. */
static bool follow_frame_pointer(const struct pl_frame_abi *abi, struct pl_stack_dump *stack,
				 struct frame *frame)
{
	u64 record, fp, pc;

	if (!pl_frame_register(&frame->registers, abi->fp, &record))
		return false;
	frame->is_outermost = !record && !frame->was_interrupted;
	if (record % 8 || record < frame->registers.values[abi->sp] ||
	    !pl_stack_dump_read(stack, record, 8, &fp) ||
	    !pl_stack_dump_read(stack, record + 8, 8, &pc))
		return false;
	set_register(frame, abi->fp, fp);
	set_register(frame, abi->pc, pc);
	set_register(frame, abi->sp, record + 16);
	frame->was_interrupted = false;
	frame->sp_is_estimate = !abi->record_ends_frame;
	return true;
}

/* Returns 1 if the word at @slot is an address of code, and then returns @frame to it. */
static int return_through(struct pl_unwinder *unwinder, struct pl_stack_dump *stack,
			  struct frame *frame, u64 slot)
{
	struct pl_unwind_code code = {};
	int found;
	u64 pc;

	if (!pl_stack_dump_read(stack, slot, 8, &pc))
		return 0;
	found = unwinder->find_code(unwinder->context, pc - 1, &code);
	if (found <= 0)
		return found;
	set_register(frame, unwinder->abi->pc, pc);
	set_register(frame, unwinder->abi->sp, slot + 8);
	frame->was_interrupted = false;
	return 1;
}

/* On x86-64, CPython's trampolines push the frame pointer in some versions, and pad in others. */
static int leave_trampoline(struct pl_unwinder *unwinder, struct pl_stack_dump *stack,
			    struct frame *frame)
{
	const struct pl_frame_abi *abi = unwinder->abi;
	u64 sp = frame->registers.values[abi->sp], fp = 0;
	int found = 0;

	pl_frame_register(&frame->registers, abi->fp, &fp);
	/* A call leaves the stack one word short of the alignment that the trampoline restores. */
	if (abi->record_ends_frame && fp != sp)
		found = return_through(unwinder, stack, frame, sp % 16 ? sp : sp + 8);
	return found ?: follow_frame_pointer(abi, stack, frame);
}

/* Makes @frame its caller's: 1, 0 at the end of what can be known, or -ENOMEM. */
static int step_out(struct pl_unwinder *unwinder, const struct pl_unwind_code *code, u64 address,
		    struct pl_stack_dump *stack, struct frame *frame)
{
	static const struct step no_rules;
	const struct pl_frame_abi *abi = unwinder->abi;
	u64 sp = frame->registers.values[abi->sp];
	bool may_be_leaf = frame->was_interrupted;
	const struct step *step = &no_rules;

	if (code->eh_frame.size)
		step = find_step(unwinder, NULL, code->eh_frame,
				 address - code->eh_frame_address + JIT_ORIGIN);
	if (step && !step->has_rules && code->dso)
		step = find_step(unwinder, code->dso, code->eh_frame, code->place);
	if (!step)
		return -ENOMEM;
	if (unwinder->frames.nr == 1)
		unwinder->details.leaf_has_rules = step->has_rules;
	if (!step->has_rules && code->may_be_trampoline)
		return leave_trampoline(unwinder, stack, frame);
	if (!step->has_rules)
		return follow_frame_pointer(abi, stack, frame);
	frame->is_outermost = step->is_outermost;
	if (!follow_rules(unwinder, step, stack, frame))
		return 0;
	/*
	 * A stack only unwinds upwards, which also ends any loop. The exception is a signal
	 * handler, which may run on an alternate stack above the one that it interrupted.
	 */
	if (step->is_signal && frame->registers.values[abi->sp] < stack->address)
		return 1;
	return frame->registers.values[abi->sp] > sp ||
	       (may_be_leaf && frame->registers.values[abi->sp] == sp);
}

/*
 * A signature fills the bits above the address space, whose size the recording
 * does not state: the address is the widest reading at which code lies.
 */
static int find_caller(struct pl_unwinder *unwinder, struct frame *frame, u64 *address,
		       struct pl_unwind_code *code)
{
	u64 *pc = &frame->registers.values[unwinder->abi->pc];
	int found = 0;

	frame->is_outermost = !*pc;
	for (const u8 *bits = unwinder->abi->address_bits; !found && *bits; bits++) {
		*pc &= UINT64_MAX >> (64 - *bits);
		if (!*pc)
			break;
		*address = *pc - !frame->was_interrupted;
		*code = (struct pl_unwind_code){};
		found = unwinder->find_code(unwinder->context, *address, code);
	}
	return found;
}

static void load_registers(const struct pl_frame_abi *abi, const struct pl_attr *attr,
			   const struct pl_sample *sample, struct frame *frame)
{
	for (unsigned int number = 0; number < abi->nr_registers; number++) {
		u64 value;

		if (pl_regs_get(&sample->user_regs, attr->sample_regs_user,
				abi->perf_numbers[number], &value))
			set_register(frame, number, value);
	}
}

static int note_pointers(struct pl_unwinder *unwinder, const struct frame *frame)
{
	struct pl_frame_pointers pointers = { .sp = frame->registers.values[unwinder->abi->sp] };

	pl_frame_register(&frame->registers, unwinder->abi->fp, &pointers.fp);
	if (pl_vec_push(&unwinder->frames, pointers))
		return -ENOMEM;
	unwinder->details.frames = unwinder->frames.at;
	return 0;
}

/* Appends the callers of @frame to @addresses, which has the frame's own. */
static int walk(struct pl_unwinder *unwinder, struct frame *frame, u64 *addresses, size_t max)
{
	struct pl_unwind_details *details = &unwinder->details;
	struct pl_unwind_code code = {};
	u64 address = addresses[0];
	int found = unwinder->find_code(unwinder->context, address, &code);

	while (found >= 0) {
		found = step_out(unwinder, &code, address, &details->stack, frame);
		if (found > 0)
			found = find_caller(unwinder, frame, &address, &code);
		if (found <= 0)
			break;
		if (unwinder->frames.nr == max) {
			details->end = PL_STACK_TOO_DEEP;
			return 0;
		}
		addresses[unwinder->frames.nr] = address;
		found = note_pointers(unwinder, frame);
	}
	if (frame->is_outermost)
		details->end = PL_STACK_COMPLETE;
	else if (details->stack.was_too_short)
		details->end = PL_STACK_DUMP_ENDED;
	return found;
}

int pl_unwind(struct pl_unwinder *unwinder, const struct pl_attr *attr,
	      const struct pl_sample *sample, u64 *addresses, size_t max)
{
	struct pl_unwind_details *details = &unwinder->details;
	const struct pl_frame_abi *abi = unwinder->abi;
	struct frame frame = { .was_interrupted = true };
	int err;

	*details = (struct pl_unwind_details){
		.end = PL_STACK_NO_RULE,
		.stack = { .bytes = sample->user_stack, .swap = unwinder->swap },
	};
	details->stack.bytes.size = min(sample->user_stack.size, sample->user_stack_used);
	unwinder->frames.nr = 0;
	load_registers(abi, attr, sample, &frame);
	if (!max || !pl_frame_register(&frame.registers, abi->pc, addresses))
		return 0;
	err = note_pointers(unwinder, &frame);
	if (!err && (sample->user_regs.abi & PERF_SAMPLE_REGS_ABI_64) && sample->user_stack.size &&
	    pl_frame_register(&frame.registers, abi->sp, &details->stack.address))
		err = walk(unwinder, &frame, addresses, max);
	/* If the kernel could not fill even this dump, a larger one would not have helped. */
	if (details->end == PL_STACK_DUMP_ENDED &&
	    sample->user_stack_used < sample->user_stack.size)
		details->end = PL_STACK_NO_RULE;
	return err ?: (int)unwinder->frames.nr;
}

const struct pl_unwind_details *pl_unwind_details(const struct pl_unwinder *unwinder)
{
	return &unwinder->details;
}
