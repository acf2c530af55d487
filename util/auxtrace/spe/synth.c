// SPDX-License-Identifier: GPL-2.0-only
#include "util/auxtrace/spe/synth.h"

/* The flags of a branch stack's entry. */
#define FLAG_MISPREDICTED	BIT_ULL(0)
#define FLAG_PREDICTED		BIT_ULL(1)
#define FLAG_TRANSACTION	BIT_ULL(2)
#define FLAG_CYCLES(cycles)	((u64)(cycles) << 4)
#define FLAG_TYPE(type)		((u64)(type) << 20)
#define FLAG_NOT_TAKEN		BIT_ULL(33)

enum {
	TYPE_UNKNOWN, TYPE_COND, TYPE_UNCOND, TYPE_CALL = 4, TYPE_RET = 6, TYPE_COND_CALL = 9,
	TYPE_COND_RET,
};

u32 pl_spe_events(const struct pl_traced_op *op)
{
	const struct pl_spe_record *record = &pl_spe_op(op)->record;
	u64 events = record->events;

	return !!(events & PL_SPE_EV_L1D_REFILL) << PL_ITRACE_L1D_MISS |
	       !!(events & PL_SPE_EV_L1D_ACCESS) << PL_ITRACE_L1D_ACCESS |
	       !!(events & PL_SPE_EV_LLC_REFILL) << PL_ITRACE_LLC_MISS |
	       !!(events & PL_SPE_EV_LLC_ACCESS) << PL_ITRACE_LLC_ACCESS |
	       !!(events & PL_SPE_EV_TLB_REFILL) << PL_ITRACE_TLB_MISS |
	       !!(events & PL_SPE_EV_TLB_ACCESS) << PL_ITRACE_TLB_ACCESS |
	       !!(events & PL_SPE_EV_MISPREDICTED) << PL_ITRACE_BRANCH_MISS |
	       pl_spe_is_branch(record) << PL_ITRACE_BRANCH |
	       !!(events & PL_SPE_EV_REMOTE) << PL_ITRACE_REMOTE_ACCESS |
	       pl_spe_is_memory(record) << PL_ITRACE_MEMORY |
	       1 << PL_ITRACE_INSTRUCTIONS;
}

static unsigned int branch_type(unsigned int operation)
{
	unsigned int link = operation & PL_SPE_BRANCH_LINK_MASK;
	bool is_conditional = operation & PL_SPE_BRANCH_CONDITIONAL;

	if (link == PL_SPE_BRANCH_CALL)
		return is_conditional ? TYPE_COND_CALL : TYPE_CALL;
	/* Most cores do not say which indirect branches return; perf takes them all for that. */
	if (link == PL_SPE_BRANCH_RETURN || (operation & PL_SPE_BRANCH_INDIRECT))
		return is_conditional ? TYPE_COND_RET : TYPE_RET;
	if (is_conditional)
		return TYPE_COND;
	return link == PL_SPE_BRANCH_JUMP ? TYPE_UNCOND : TYPE_UNKNOWN;
}

static u64 branch_flags(const struct pl_spe_record *record)
{
	return (record->events & PL_SPE_EV_MISPREDICTED ? FLAG_MISPREDICTED : FLAG_PREDICTED) |
	       (record->events & PL_SPE_EV_TRANSACTION ? FLAG_TRANSACTION : 0) |
	       (record->events & PL_SPE_EV_NOT_TAKEN ? FLAG_NOT_TAKEN : 0) |
	       FLAG_CYCLES(record->latencies[PL_SPE_TOTAL]) |
	       FLAG_TYPE(branch_type(record->operation));
}

static struct pl_branch_stack branch_stack(const struct pl_spe_record *record, u32 most, u64 *words)
{
	u64 previous = pl_spe_address(record, PL_SPE_PREVIOUS_TARGET), *word = words;
	u32 nr;

	if (pl_spe_is_branch(record)) {
		*word++ = pl_spe_address(record, PL_SPE_PC);
		*word++ = pl_spe_address(record, PL_SPE_TARGET);
		*word++ = branch_flags(record);
	}
	if (previous) {
		*word++ = 0;
		*word++ = previous;
		*word++ = 0;
	}
	nr = min((word - words) / 3, most);
	/* The flags are laid out as a little-endian machine does, so the words must be too. */
	for (u32 i = 0; i < 3 * nr; i++)
		pl_store64(&words[i], words[i], PL_HOST_BIG_ENDIAN);
	return (struct pl_branch_stack){
		.nr = nr,
		.entries = { .data = (const u8 *)words, .nr = 3 * nr, .swap = PL_HOST_BIG_ENDIAN },
	};
}

void pl_spe_synthesise(const struct pl_traced_op *op, const struct pl_itrace *itrace,
		       enum pl_itrace_event event, struct pl_sample *sample,
		       struct pl_trace_branches *branches)
{
	const struct pl_spe_record *record = &pl_spe_op(op)->record;
	bool is_branch = event == PL_ITRACE_BRANCH_MISS || event == PL_ITRACE_BRANCH;

	sample->period = event == PL_ITRACE_INSTRUCTIONS ? itrace->period : 1;
	sample->weight = record->latencies[PL_SPE_TOTAL];
	sample->addr = pl_spe_address(record, is_branch ? PL_SPE_TARGET : PL_SPE_VIRTUAL);
	sample->phys_addr = is_branch ? 0 : pl_spe_address(record, PL_SPE_PHYSICAL);
	sample->data_src = is_branch ? 0 : pl_spe_data_src(pl_spe_op(op)->core, record);
	if (itrace->nr_branches)
		sample->branches = branch_stack(record, itrace->nr_branches, branches->words);
}
