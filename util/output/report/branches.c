// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/report/branches.h"
#include "util/sample/describe.h"

#define LEAST_ABORT_PERCENT 0.1

static const char *name_of_kind(int kind)
{
	static const char *const names[PL_NR_BRANCH_KINDS] = {
		[PL_KIND_FORWARD]	= "COND_FWD",
		[PL_KIND_BACKWARD]	= "COND_BWD",
		[PL_KIND_CROSSES_4K]	= "CROSS_4K",
		[PL_KIND_CROSSES_2M]	= "CROSS_2M",
	};
	const struct pl_branch_flags flags = {
		.type = min(kind, PL_KIND_NEWER_TYPES - 1),
		.new_type = kind % PL_KIND_NEWER_TYPES,
	};

	return names[kind] ?: pl_branch_type_name(&flags);
}

static void put_shares(struct pl_buffer *text, const u64 *counts, int first, int end, u64 whole)
{
	for (int kind = first; kind < end; kind++) {
		if (counts[kind])
			pl_printf(text, "%8s: %5.1f%%\n", name_of_kind(kind),
				  pl_percent(counts[kind], whole));
	}
}

void pl_put_branch_kinds(struct pl_buffer *text, const u64 *counts)
{
	u64 whole = 0;

	for (int type = 0; type < PL_KIND_FORWARD; type++)
		whole += counts[type];
	if (!whole)
		return;
	pl_puts(text, "\n#\n# Branch Statistics:\n#\n");
	put_shares(text, counts, PL_KIND_FORWARD, PL_NR_BRANCH_KINDS, whole);
	put_shares(text, counts, 0, PL_KIND_FORWARD, whole);
}

static void put_kinds(struct pl_buffer *text, u64 kinds, int first, int end)
{
	for (int kind = first; kind < end; kind++) {
		if (kinds & BIT_ULL(kind))
			pl_printf(text, "%s ", name_of_kind(kind));
	}
}

/* Each word is followed by a space. */
static void put_words(struct pl_buffer *text, const struct pl_node_sums *node)
{
	const struct pl_step_sums *sums = &node->sums;

	if (!node->as_source && !node->as_target)
		pl_puts(text, "calltrace ");
	put_kinds(text, sums->kinds, PL_KIND_FORWARD, PL_KIND_CROSSES_4K);
	put_kinds(text, sums->kinds, PL_KIND_CONDITIONAL + 1, PL_KIND_FORWARD);
	put_kinds(text, sums->kinds, PL_KIND_CROSSES_4K, PL_NR_BRANCH_KINDS);
	if (sums->predicted < node->as_target)
		pl_printf(text, "predicted:%.1f%% ", pl_percent(sums->predicted, node->as_target));
	if (pl_percent(sums->aborted, node->as_target) >= LEAST_ABORT_PERCENT)
		pl_printf(text, "abort:%.1f%% ", pl_percent(sums->aborted, node->as_target));
	if (!node->as_source)
		return;
	if (sums->cycles >= node->as_source)
		pl_printf(text, "cycles:%" PRIu64 " ", sums->cycles / node->as_source);
	if (sums->rounds >= node->as_source)
		pl_printf(text, "iter:%" PRIu64 " avg_cycles:%" PRIu64 " ",
			  sums->rounds / node->as_source, sums->loop_cycles / sums->rounds);
}

void pl_put_node_sums(struct pl_buffer *text, const struct pl_node_sums *node)
{
	size_t start = text->size;

	pl_puts(text, " (");
	put_words(text, node);
	if (text->size <= start + strlen(" ("))
		text->size = start;
	else
		text->data[text->size - 1] = ')';
}
