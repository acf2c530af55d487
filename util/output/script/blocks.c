// SPDX-License-Identifier: GPL-2.0-only
/*
 * The field brstackinsn: every instruction that ran, as far back as the branch stack reaches.
 * From the target of one branch, execution went straight on to the source of the next. Such a run
 * of instructions is a block.
 */
#include "util/output/script/internal.h"

/* A longer block means that branches are missing from the stack. */
#define MAX_BLOCK_SIZE		16368
/* How far to follow a last block that cannot lead to the sample. */
#define STRAY_BLOCK_SIZE	128
#define INSN_WIDTH		48

struct trail {
	struct worker *worker;
	const struct pl_branch_stack *stack;
	u64 fields;
	struct pl_diag *diag;
	const struct pl_frame_symbol *symbol;	/* of the last label */
	u32 nr_cycles;

	/* The instruction at hand. */
	u64 ip;
	const struct pl_frame *frame;
	struct pl_insn insn;
};

static u64 source_of(const struct trail *trail, size_t branch)
{
	return pl_word(&trail->stack->entries, 3 * branch);
}

static u64 target_of(const struct trail *trail, size_t branch)
{
	return pl_word(&trail->stack->entries, 3 * branch + 1);
}

static bool is_in_kernel(const struct trail *trail, u64 ip)
{
	const struct pl_resolver *resolver = trail->worker->resolver;

	return pl_process_mapping(&resolver->session->timeline.kernel, ip,
				  resolver->sampled->moment, NULL);
}

/* Returns 1 if there is an instruction at @ip, 0 if none can be read, or an error. */
static int move_to(struct trail *trail, u64 ip)
{
	int err = pl_resolve_address(trail->worker->resolver, ip, &trail->frame, trail->diag);

	trail->ip = ip;
	err = err ?: pl_script_read_insn(trail->worker, trail->frame, &trail->insn, trail->diag);
	return err ?: trail->insn.size > 0;
}

static int put_source_place(struct trail *trail, const char *prefix)
{
	struct worker *worker = trail->worker;

	if (!(trail->fields & PL_FIELD_SRCLINE))
		return 0;
	pl_puts(&worker->text, prefix);
	return pl_script_put_line(worker, trail->frame, &worker->text, trail->diag);
}

static int put_label(struct trail *trail)
{
	const struct pl_frame *frame = trail->frame;
	struct pl_buffer *out = &trail->worker->text;
	int err;

	if (!frame->symbol || frame->symbol == trail->symbol)
		return 0;
	trail->symbol = frame->symbol;
	pl_putc(out, '\t');
	pl_puts_safe(out, frame->symbol->name);
	if (frame->offset) {
		pl_putc(out, '+');
		pl_put_dec(out, frame->offset, 0, ' ');
	}
	pl_putc(out, ':');
	err = put_source_place(trail, "\t");
	pl_putc(out, '\n');
	return err;
}

static int start_line(struct trail *trail, int width)
{
	struct pl_buffer *out = &trail->worker->text;
	int err = put_label(trail);
	size_t start = out->size;

	pl_putc(out, '\t');
	pl_put_hex(out, trail->ip, 16, '0');
	pl_puts(out, "\tinsn: ");
	for (size_t i = 0; i < trail->insn.size; i++) {
		pl_put_hex(out, trail->insn.bytes[i], 2, '0');
		pl_putc(out, ' ');
	}
	pl_pad(out, start, -width);
	if (trail->fields & PL_FIELD_BRSTACKINSNLEN) {
		pl_puts(out, "\tilen: ");
		pl_put_dec(out, trail->insn.size, 0, ' ');
	}
	return err;
}

static int end_line(struct trail *trail)
{
	pl_putc(&trail->worker->text, '\n');
	if (!(trail->fields & PL_FIELD_SRCCODE))
		return 0;
	return pl_script_put_source(trail->worker, trail->frame, trail->diag);
}

static int put_step(struct trail *trail)
{
	int err = start_line(trail, 0);

	return err ?: end_line(trail);
}

/* @nr_insns is that of the block which the branch ends, or 0 if its start is not known. */
static int put_branch(struct trail *trail, size_t branch, u32 nr_insns)
{
	struct pl_branch_flags flags = pl_branch_flags(trail->stack, branch);
	struct pl_buffer *out = &trail->worker->text;
	int err = start_line(trail, INSN_WIDTH);

	err = err ?: put_source_place(trail, "\t srcline: ");
	pl_puts(out, "\t#");
	pl_puts(out, flags.predicted ? " PRED" : "");
	pl_puts(out, flags.mispredicted ? " MISPRED" : "");
	pl_puts(out, flags.in_transaction ? " INTX" : "");
	pl_puts(out, flags.aborted ? " ABORT" : "");
	trail->nr_cycles += flags.cycles;
	if (flags.cycles)
		pl_printf(out, " %u cycles [%u]", flags.cycles, trail->nr_cycles);
	if (flags.cycles && nr_insns)
		pl_printf(out, " %.2f IPC", (float)nr_insns / (float)flags.cycles);
	return err ?: end_line(trail);
}

static int put_block(struct trail *trail, u64 start, size_t branch)
{
	u64 end = source_of(trail, branch);
	int ret = end - start <= MAX_BLOCK_SIZE ? move_to(trail, start) : 0;
	u32 nr_insns = 1;

	if (ret <= 0)
		return ret;
	for (; ret > 0 && trail->ip < end; nr_insns++) {
		ret = put_step(trail);
		ret = ret ?: move_to(trail, trail->ip + trail->insn.size);
	}
	if (ret > 0 && trail->ip == end)
		return put_branch(trail, branch, nr_insns);
	pl_puts(&trail->worker->text, "\tmismatch of LBR data and executable\n");
	return min(ret, 0);
}

/* The stack may lack the last branches before the sample, so this block is followed warily. */
static int put_last_block(struct trail *trail)
{
	const struct pl_sampled *sampled = trail->worker->resolver->sampled;
	u64 kinds = sampled->event->attr.branch_sample_type, ip = sampled->sample->ip;
	bool has_all_branches = !kinds || (kinds & PERF_SAMPLE_BRANCH_ANY);
	u64 start = target_of(trail, 0), size = ip < start ? STRAY_BLOCK_SIZE : ip - start;
	int ret = move_to(trail, start);

	if (ret >= 0 && (!ret || size > MAX_BLOCK_SIZE)) {
		ret = put_label(trail);
		ret = ret ?: move_to(trail, ip);
		/* It stands alone, with no label of its own. */
		trail->symbol = ret > 0 ? trail->frame->symbol : NULL;
		return ret > 0 ? put_step(trail) : ret;
	}
	while (ret > 0 && trail->ip - start <= size) {
		if (has_all_branches && trail->insn.always_branches && trail->ip != ip) {
			ret = start_line(trail, 0);
			pl_puts(&trail->worker->text, "\n\t... not reaching sample ...\n");
			break;
		}
		ret = put_step(trail);
		ret = ret ?: move_to(trail, trail->ip + trail->insn.size);
	}
	return min(ret, 0);
}

int pl_script_put_blocks(struct worker *worker, u64 fields, struct pl_diag *diag)
{
	const struct pl_sample *sample = worker->resolver->sampled->sample;
	struct trail trail = {
		.worker = worker,
		.stack = &sample->branches,
		.fields = fields,
		.diag = diag,
	};
	size_t branch = trail.stack->entries.nr / 3;	/* the newest is 0 */
	u32 max_blocks = worker->script->options->max_blocks;
	int ret;

	if (!branch--)
		return 0;
	if (max_blocks && branch > max_blocks)
		branch = max_blocks;
	pl_putc(&worker->text, '\n');
	ret = move_to(&trail, source_of(&trail, branch));
	if (ret > 0)
		ret = put_branch(&trail, branch, 0);
	while (!ret && branch) {
		u64 start = target_of(&trail, branch--);

		/* A stack of user branches has the return from the kernel, but not the entry. */
		if (branch &&
		    is_in_kernel(&trail, start) != is_in_kernel(&trail, source_of(&trail, branch)))
			branch--;
		ret = put_block(&trail, start, branch);
	}
	if (ret || source_of(&trail, 0) == sample->ip || pl_branch_flags(trail.stack, 0).aborted)
		return ret;
	return put_last_block(&trail);
}
