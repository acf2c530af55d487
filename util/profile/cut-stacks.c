// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/profile/cut-stacks.h"

/* The default of kernel.perf_event_max_stack, which applies if the attr names no depth. */
#define USUAL_KERNEL_DEPTH 127

static u32 count_addresses(const struct pl_words *chain)
{
	u32 nr = 0;

	for (u32 i = 0; i < chain->nr; i++)
		nr += pl_word(chain, i) < PERF_CONTEXT_MAX;
	return nr;
}

void pl_count_stack(struct pl_cut_stacks *cuts, const struct pl_attr *attr,
		    const struct pl_sample *sample)
{
	const struct pl_words *chain = &sample->callchain;
	u32 depth = attr->sample_max_stack ?: USUAL_KERNEL_DEPTH;

	cuts->stacks++;
	if (pl_attr_was_unwound(attr)) {
		if (chain->nr && pl_word(chain, chain->nr - 1) == PL_CHAIN_TRUNCATED)
			pl_count_cut(cuts, PL_CUT_BY_RECORDER, attr->sample_stack_user);
	} else if (unlikely(chain->nr > depth) && count_addresses(chain) == depth) {
		pl_count_cut(cuts, PL_CUT_BY_KERNEL, depth);
	}
}

void pl_cut_stacks_add(struct pl_cut_stacks *sum, const struct pl_cut_stacks *more)
{
	sum->stacks += more->stacks;
	for (size_t i = 0; i < PL_NR_CUT_CAUSES; i++) {
		sum->by[i].stacks += more->by[i].stacks;
		sum->by[i].limit = max(sum->by[i].limit, more->by[i].limit);
	}
}

static void put_cause(struct pl_buffer *out, enum pl_cut_cause cause, u32 limit)
{
	switch (cause) {
	case PL_CUT_BY_DUMP:
		pl_printf(out, "are deeper than their stack dump of %u bytes (record with 'perf-lite record'%s)",
			  limit, limit < PL_MAX_STACK_DUMP ? ", or --call-graph dwarf,65528" : "");
		break;
	case PL_CUT_BY_KERNEL:
		pl_printf(out, "end at the kernel's limit of %u frames (record with 'perf-lite record' and no --call-graph, or raise kernel.perf_event_max_stack)",
			  limit);
		break;
	case PL_CUT_BY_UNWINDING:
		pl_printf(out, "were unwound only for %u frames (give a higher --max-stack)",
			  limit);
		break;
	case PL_CUT_BY_RECORDER:
	case PL_NR_CUT_CAUSES:
	default:
		pl_puts(out, "could not be followed while recording (their time is under [truncated])");
		break;
	}
}

void pl_warn_of_cut_stacks(const struct pl_cut_stacks *cuts, const char *path,
			   struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(causes);
	u64 total = 0;
	bool matters;

	for (size_t i = 0; i < PL_NR_CUT_CAUSES; i++)
		total += cuts->by[i].stacks;
	if (total == cuts->by[PL_CUT_BY_RECORDER].stacks)
		matters = pl_truncations_matter(total, cuts->stacks);
	else
		matters = total * 100 >= cuts->stacks;
	if (!total || (!matters && !diag->verbose))
		return;
	for (size_t i = 0; i < PL_NR_CUT_CAUSES; i++) {
		const struct pl_cut_count *count = &cuts->by[i];

		if (count->stacks == total)
			pl_puts(&causes, "they ");
		else if (count->stacks)
			pl_printf(&causes, "%s%" PRIu64 " ", causes.size ? ", and " : "",
				  count->stacks);
		if (count->stacks)
			put_cause(&causes, i, count->limit);
	}
	pl_warn(diag, PL_WARN_STACKS_CUT,
		"%s: %" PRIu64 " of %" PRIu64 " stacks are cut short, so outer functions show too little time; %s",
		path, total, cuts->stacks, pl_buffer_string(&causes));
}
