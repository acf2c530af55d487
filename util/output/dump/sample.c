// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "util/output/dump/hex.h"
#include "util/output/dump/sample.h"
#include "util/sample/data-src.h"
#include "util/sample/describe.h"

void pl_sample_style_init(struct pl_sample_style *style, const struct pl_header *header)
{
	const struct pl_env *env = &header->env;
	const char *width = pl_env_capability(env, NULL, "branch_counter_width");
	const char *nr = pl_env_capability(env, NULL, "branch_counter_nr");
	bool is_64bit;

	*style = (struct pl_sample_style){
		.arch = pl_arch_find(env->arch),
		.is_arm32 = pl_arch_elf_machine(env->arch, &is_64bit) == EM_ARM,
		.counter_width = width ? strtoul(width, NULL, 10) : 0,
		.nr_counters = nr ? strtoul(nr, NULL, 10) : 0,
	};
}

static void put_count(struct pl_buffer *out, const char *label, u64 count)
{
	pl_puts(out, label);
	pl_put_dec(out, count, 0, ' ');
	pl_putc(out, '\n');
}

/* Each entry is a call, so the stack is the last callee and then every caller. */
static void put_call_stack(struct pl_buffer *out, const struct pl_branch_stack *stack, u64 first)
{
	if (stack->nr)
		pl_put_numbered_word(out, first, pl_word(&stack->entries, 1));
	for (u64 i = 0; i < stack->nr; i++)
		pl_put_numbered_word(out, first + 1 + i, pl_word(&stack->entries, 3 * i));
}

/* The kernel's part of the call chain, and the user's from the branch records. */
static void put_joined_chain(struct pl_buffer *out, const struct pl_sample *sample)
{
	for (u32 i = 0; sample->branches.nr && i < sample->callchain.nr; i++) {
		if (pl_word(&sample->callchain, i) != PERF_CONTEXT_USER)
			continue;
		put_count(out, "... LBR call chain: nr:", i + 2 + sample->branches.nr);
		pl_put_numbered_words(out, &sample->callchain, i + 1);
		put_call_stack(out, &sample->branches, i + 1);
		return;
	}
}

static void put_branch_flags(struct pl_buffer *out, const struct pl_branch_flags *flags)
{
	pl_put_dec(out, flags->cycles, 0, ' ');
	pl_puts(out, " cycles ");
	pl_putc(out, flags->mispredicted ? 'M' : ' ');
	pl_putc(out, flags->predicted ? 'P' : ' ');
	pl_putc(out, flags->aborted ? 'A' : ' ');
	pl_putc(out, flags->in_transaction ? 'T' : ' ');
	pl_putc(out, ' ');
	pl_put_hex(out, flags->reserved, 0, ' ');
	pl_putc(out, ' ');
	pl_puts(out, pl_branch_type_name(flags));
	pl_putc(out, ' ');
	pl_puts(out, pl_branch_speculation_name(flags));
	pl_putc(out, '\n');
}

static void put_branches(struct pl_buffer *out, const struct pl_branch_stack *stack)
{
	put_count(out, "... branch stack: nr:", stack->nr);
	for (u64 i = 0; i < stack->nr; i++) {
		struct pl_branch_flags flags = pl_branch_flags(stack, i);

		pl_puts(out, "..... ");
		pl_put_dec(out, i, 2, ' ');
		pl_puts(out, ": ");
		pl_put_hex(out, pl_word(&stack->entries, 3 * i), 16, '0');
		pl_puts(out, " -> ");
		pl_put_hex(out, pl_word(&stack->entries, 3 * i + 1), 16, '0');
		pl_putc(out, ' ');
		put_branch_flags(out, &flags);
	}
}

static void put_stacks(struct pl_buffer *out, const struct pl_sample_style *style,
		       const struct pl_attr *attr, const struct pl_sample *sample)
{
	bool has_branches = attr->sample_type & PERF_SAMPLE_BRANCH_STACK;
	bool has_calls = has_branches && (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
	const struct pl_branch_stack *stack = &sample->branches;

	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN) {
		if (has_calls)
			put_joined_chain(out, sample);
		put_count(out, "... FP chain: nr:", sample->callchain.nr);
		pl_put_numbered_words(out, &sample->callchain, sample->callchain.nr);
	}
	if (has_calls) {
		put_count(out, "... branch callstack: nr:", stack->nr + 1);
		put_call_stack(out, stack, 0);
	} else if (has_branches) {
		put_branches(out, stack);
	}
	if (has_branches && pl_attr_has_branch_counters(attr)) {
		pl_printf(out,
			  "... branch stack counters: nr:%" PRIu64
			  " (counter width: %u max counter nr:%u)\n",
			  stack->nr, style->counter_width, style->nr_counters);
		pl_put_numbered_words(out, &stack->counters, stack->counters.nr);
	}
}

const char *pl_register_name(const struct pl_sample_style *style, unsigned int number)
{
	static const char *const arm32[] = {
		"r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "fp", "ip", "sp",
		"lr", "pc",
	};

	if (style->is_arm32 && number < ARRAY_SIZE(arm32))
		return arm32[number];
	if (style->arch && number < style->arch->nr_registers &&
	    style->arch->register_names[number])
		return style->arch->register_names[number];
	return "unknown";
}

static void put_registers(struct pl_buffer *out, const struct pl_sample_style *style,
			  const char *kind, u64 mask, const struct pl_regs *regs)
{
	u64 abi = regs->abi & ~(u64)PERF_SAMPLE_REGS_ABI_SIMD;
	const char *width = "unknown";

	if (!regs->abi)
		return;
	if (abi == PERF_SAMPLE_REGS_ABI_32)
		width = "32-bit";
	else if (abi == PERF_SAMPLE_REGS_ABI_64)
		width = "64-bit";
	pl_printf(out, "... %s regs: mask 0x%" PRIx64 " ABI %s\n", kind, mask, width);
	for (size_t i = 0; mask; mask &= mask - 1, i++) {
		size_t start = out->size;

		pl_puts(out, ".... ");
		pl_puts(out, pl_register_name(style, __builtin_ctzll(mask)));
		pl_pad(out, start, -10);
		pl_puts(out, " 0x");
		pl_put_hex(out, pl_word(&regs->values, i), 16, '0');
		pl_putc(out, '\n');
	}
	if (!(regs->abi & PERF_SAMPLE_REGS_ABI_SIMD))
		return;
	pl_printf(out, "... SIMD vectors: nr:%" PRIu64 " words:%" PRIu64 "\n", regs->nr_vectors,
		  regs->vector_words);
	pl_put_numbered_words(out, &regs->vectors, regs->vectors.nr);
	pl_printf(out, "... SIMD predicates: nr:%" PRIu64 " words:%" PRIu64 "\n",
		  regs->nr_predicates, regs->predicate_words);
	pl_put_numbered_words(out, &regs->predicates, regs->predicates.nr);
}

static void put_page_size(struct pl_buffer *out, const char *kind, u64 size)
{
	pl_printf(out, " .. %s page size: ", kind);
	pl_put_page_size(out, size);
	pl_putc(out, '\n');
}

static void put_memory_fields(struct pl_buffer *out, u64 type, const struct pl_sample *sample)
{
	if (type & PERF_SAMPLE_WEIGHT_STRUCT)
		pl_printf(out, "... weight: %u,0x%x,0x%x\n", (u32)sample->weight,
			  (u16)(sample->weight >> 32), (u16)(sample->weight >> 48));
	else if (type & PERF_SAMPLE_WEIGHT)
		put_count(out, "... weight: ", sample->weight);
	if (type & PERF_SAMPLE_DATA_SRC)
		pl_printf(out, " . data_src: 0x%" PRIx64 "\n", sample->data_src);
	if (type & PERF_SAMPLE_PHYS_ADDR)
		pl_printf(out, " .. phys_addr: 0x%" PRIx64 "\n", sample->phys_addr);
	if (type & PERF_SAMPLE_DATA_PAGE_SIZE)
		put_page_size(out, "data", sample->data_page_size);
	if (type & PERF_SAMPLE_CODE_PAGE_SIZE)
		put_page_size(out, "code", sample->code_page_size);
	if (type & PERF_SAMPLE_TRANSACTION)
		pl_printf(out, "... transaction: %" PRIx64 "\n", sample->transaction);
}

static void put_counters(struct pl_buffer *out, u64 format, const struct pl_read *read)
{
	pl_puts(out, "... sample_read:\n");
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		pl_printf(out, "...... time enabled %016" PRIx64 "\n", read->time_enabled);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		pl_printf(out, "...... time running %016" PRIx64 "\n", read->time_running);
	if (format & PERF_FORMAT_GROUP)
		put_count(out, ".... group nr ", read->nr);
	for (u64 i = 0; i < read->nr; i++) {
		struct pl_read_value counter = pl_read_value(read, format, i);

		pl_printf(out, "..... id %016" PRIx64 ", value %016" PRIx64, counter.id,
			  counter.value);
		if (format & PERF_FORMAT_LOST)
			pl_printf(out, ", lost %" PRIu64, counter.lost);
		pl_putc(out, '\n');
	}
}

/* Where the size of the copy lies in the record; perf shows that. */
static size_t user_stack_offset(const struct pl_record *record, const struct pl_sample *sample)
{
	return sample->user_stack.data - sizeof(u64) - record->data;
}

void pl_dump_sample(struct pl_buffer *out, const struct pl_sample_style *style,
		    const struct pl_record *record, const struct pl_attr *attr,
		    const struct pl_sample *sample)
{
	u64 type = attr->sample_type;

	pl_puts(out, "(IP, 0x");
	pl_put_hex(out, record->misc, 0, ' ');
	pl_puts(out, "): ");
	pl_put_int(out, sample->id.pid, 0);
	pl_putc(out, '/');
	pl_put_int(out, sample->id.tid, 0);
	pl_puts(out, ": ");
	pl_put_prefixed_hex(out, sample->ip);
	pl_puts(out, " period: ");
	pl_put_dec(out, sample->period, 0, ' ');
	pl_puts(out, " addr: ");
	pl_put_prefixed_hex(out, sample->addr);
	pl_putc(out, '\n');

	put_stacks(out, style, attr, sample);
	if (type & PERF_SAMPLE_REGS_USER)
		put_registers(out, style, "user", attr->sample_regs_user, &sample->user_regs);
	if (type & PERF_SAMPLE_REGS_INTR)
		put_registers(out, style, "intr", attr->sample_regs_intr, &sample->intr_regs);
	if (type & PERF_SAMPLE_STACK_USER)
		pl_printf(out, "... ustack: size %" PRIu64 ", offset 0x%zx\n",
			  sample->user_stack_used, user_stack_offset(record, sample));
	put_memory_fields(out, type, sample);
	if (type & PERF_SAMPLE_READ)
		put_counters(out, attr->read_format, &sample->read);
}
