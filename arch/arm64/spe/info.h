/* SPDX-License-Identifier: GPL-2.0-only */
/* What an AUXTRACE_INFO record says about SPE, in both of its versions. */
#ifndef PL_ARCH_ARM64_SPE_INFO_H
#define PL_ARCH_ARM64_SPE_INFO_H

#include "util/base/buffer.h"

/* The type of such a record. */
#define PERF_AUXTRACE_ARM_SPE 4

struct pl_spe_info {
	u64 version;
	u64 pmu_type;
	u64 nr_cpus;		/* 0 in version 1, where the CPUID feature has the MIDR */
	struct pl_words words;	/* all of the description */
};

struct pl_spe_cpu {
	u64 number, midr;
	u64 event_filter;	/* the events that it can filter by; 0 if that is not stated */
	size_t start, end;	/* of its words in the description */
};

/* Returns NULL, or what is wrong with the words. @info points into them. */
const char *pl_spe_info_parse(struct pl_spe_info *info, struct pl_words words);

/* Steps a zeroed @cpu through the CPUs; false after the last. */
bool pl_spe_info_next_cpu(const struct pl_spe_info *info, struct pl_spe_cpu *cpu);

/* What `perf report -D` prints after " type: 4\n". */
void pl_spe_info_dump(struct pl_buffer *out, const struct pl_spe_info *info);

#endif
