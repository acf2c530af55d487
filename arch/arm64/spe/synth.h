/* SPDX-License-Identifier: GPL-2.0-only */
/* The samples that perf makes of an SPE record: one for each event that it counts under. */
#ifndef PL_ARCH_ARM64_SPE_SYNTH_H
#define PL_ARCH_ARM64_SPE_SYNTH_H

#include "arch/arm64/spe/source.h"
#include "util/sample/sample.h"

/* In the order of a record's samples. */
enum pl_spe_event {
	PL_SPE_L1D_MISS,
	PL_SPE_L1D_ACCESS,
	PL_SPE_LLC_MISS,
	PL_SPE_LLC_ACCESS,
	PL_SPE_TLB_MISS,
	PL_SPE_TLB_ACCESS,
	PL_SPE_BRANCH_MISS,
	PL_SPE_BRANCH,
	PL_SPE_REMOTE_ACCESS,
	PL_SPE_MEMORY,
	PL_SPE_INSTRUCTIONS,
	PL_SPE_NR_EVENTS,
};

/* What --itrace asks for; all zeroes is perf's default. */
struct pl_itrace {
	bool is_set;
	u32 events;		/* a bit for each enum pl_spe_event */
	u64 period;		/* one record in this many is an instructions sample */
	u32 nr_branches;	/* the longest branch stack; 0 for none */
};

static inline u32 pl_itrace_events(const struct pl_itrace *itrace)
{
	u32 all = (1 << PL_SPE_NR_EVENTS) - 1;

	return itrace->is_set ? itrace->events :
	       all & ~(1 << PL_SPE_BRANCH | 1 << PL_SPE_INSTRUCTIONS);
}

const char *pl_spe_event_name(enum pl_spe_event event);

/* The attr of @event, for a trace that @pmu recorded. */
struct pl_attr pl_spe_event_attr(const struct pl_itrace *itrace, enum pl_spe_event event,
				 const struct pl_attr *pmu, bool is_timed);

/* A bit for each event that @record counts under. */
u32 pl_spe_record_events(const struct pl_spe_record *record);

/* Two entries: the branch itself, and the target of the one before it. */
struct pl_spe_branches {
	u64 words[2 * 3];
};

/* Fills all that the record knows: not ->id. ->branches points into @branches. */
void pl_spe_sample(const struct pl_itrace *itrace, enum pl_spe_event event,
		   const struct pl_spe_core *core, const struct pl_spe_record *record,
		   struct pl_sample *sample, struct pl_spe_branches *branches);

static inline u16 pl_spe_cpumode(const struct pl_spe_record *record)
{
	return pl_spe_address(record, PL_SPE_PC) >> 63 ? PERF_RECORD_MISC_KERNEL :
	       PERF_RECORD_MISC_USER;
}

#endif
