// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/hists.h"
#include "util/hist/mem-keys.h"

/* The value has the cpumode and the first weight in its ->bits, and the others in its ->number. */
#define CPUMODE_BITS 8

struct pl_value pl_details_of_sample(const struct pl_sampled *sampled, unsigned int wanted)
{
	struct pl_value value = { .bits = sampled->cpumode };

	if (!(wanted & PL_DETAILS_OF_WEIGHTS))
		return value;
	value.bits |= pl_sampled_weight(sampled) << CPUMODE_BITS;
	if (sampled->event->attr.sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
		value.number = sampled->sample->weight >> 32;
	return value;
}

static void add_stack(struct pl_details *details, struct pl_value value, struct pl_weight weight)
{
	static const u8 cpumodes[] = {
		[PL_DETAIL_KERNEL]		= PERF_RECORD_MISC_KERNEL,
		[PL_DETAIL_USER]		= PERF_RECORD_MISC_USER,
		[PL_DETAIL_GUEST_KERNEL]	= PERF_RECORD_MISC_GUEST_KERNEL,
		[PL_DETAIL_GUEST_USER]		= PERF_RECORD_MISC_GUEST_USER,
	};

	for (size_t i = 0; i < ARRAY_SIZE(cpumodes); i++) {
		if ((u8)value.bits == cpumodes[i])
			details->sums[i] += weight.period;
	}
	details->sums[PL_DETAIL_WEIGHT1] += weight.count * (value.bits >> CPUMODE_BITS);
	details->sums[PL_DETAIL_WEIGHT2] += weight.count * (u16)value.number;
	details->sums[PL_DETAIL_WEIGHT3] += weight.count * (value.number >> 16);
}

int pl_hists_add_up_details(struct pl_hists *hists)
{
	const struct pl_profile *profile = hists->profile;

	hists->details = calloc(hists->all.nr + 1, sizeof(*hists->details));
	if (!hists->details)
		return -ENOMEM;
	for (size_t i = 0; i < profile->stacks.nr; i++) {
		const struct pl_stack *stack = profile->stacks.at[i];
		const struct pl_row *row = pl_row_of_stack(hists, i);

		if (row)
			add_stack(&hists->details[pl_row_number(hists, row)],
				  pl_stack_values(stack)[profile->details_at], stack->weight);
	}
	return 0;
}
