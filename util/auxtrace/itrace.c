// SPDX-License-Identifier: GPL-2.0-only
#include "util/auxtrace/itrace.h"

#define PERF_COUNT_HW_INSTRUCTIONS 1

static const char *const event_names[PL_ITRACE_NR_EVENTS] = {
	[PL_ITRACE_L1D_MISS]	= "l1d-miss",
	[PL_ITRACE_L1D_ACCESS]	= "l1d-access",
	[PL_ITRACE_LLC_MISS]	= "llc-miss",
	[PL_ITRACE_LLC_ACCESS]	= "llc-access",
	[PL_ITRACE_TLB_MISS]	= "tlb-miss",
	[PL_ITRACE_TLB_ACCESS]	= "tlb-access",
	[PL_ITRACE_BRANCH_MISS]	= "branch-miss",
	[PL_ITRACE_BRANCH]		= "branch",
	[PL_ITRACE_REMOTE_ACCESS]	= "remote-access",
	[PL_ITRACE_MEMORY]		= "memory",
	[PL_ITRACE_INSTRUCTIONS]	= "instructions",
};

int pl_itrace_check(const struct pl_itrace *itrace, struct pl_diag *diag)
{
	if (itrace->period_is_time)
		return pl_fail_usage(diag,
				     "--itrace: an SPE trace has no period in time; give one in records, as in i100i");
	return 0;
}

const char *pl_itrace_event_name(enum pl_itrace_event event)
{
	return event_names[event];
}

struct pl_attr pl_itrace_event_attr(const struct pl_itrace *itrace, enum pl_itrace_event event,
				    const struct pl_attr *pmu, bool is_timed)
{
	const u64 kept_fields = PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_IDENTIFIER |
				PERF_SAMPLE_CPU | PERF_SAMPLE_PHYS_ADDR;
	const u64 kept_flags = BIT_ULL(PL_ATTR_EXCLUDE_USER) | BIT_ULL(PL_ATTR_EXCLUDE_KERNEL) |
			       BIT_ULL(PL_ATTR_EXCLUDE_HV) | BIT_ULL(PL_ATTR_EXCLUDE_HOST) |
			       BIT_ULL(PL_ATTR_EXCLUDE_GUEST) | BIT_ULL(PL_ATTR_SAMPLE_ID_ALL);
	struct pl_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = pmu->size,
		.sample_type = (pmu->sample_type & kept_fields) | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | PERF_SAMPLE_WEIGHT |
			       PERF_SAMPLE_DATA_SRC,
		.flags = pmu->flags & kept_flags,
	};

	if (is_timed)
		attr.sample_type |= PERF_SAMPLE_TIME;
	if (itrace->nr_branches)
		attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	if (event == PL_ITRACE_INSTRUCTIONS) {
		attr.config = PERF_COUNT_HW_INSTRUCTIONS;
		attr.sample_period = itrace->period;
	}
	return attr;
}
