/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a load's data came from. Each family of cores has its own numbers for that. */
#ifndef PL_ARCH_ARM64_SPE_SOURCE_H
#define PL_ARCH_ARM64_SPE_SOURCE_H

#include "arch/arm64/spe/record.h"

/* From near to far. */
enum pl_spe_source {
	PL_SPE_FROM_UNKNOWN,
	PL_SPE_FROM_L1,
	PL_SPE_FROM_L2,
	PL_SPE_FROM_L2_HITM,
	PL_SPE_FROM_PEER_CORE,
	PL_SPE_FROM_PEER_CORE_HITM,
	PL_SPE_FROM_CHIP,
	PL_SPE_FROM_LOCAL_CLUSTER,
	PL_SPE_FROM_L3,
	PL_SPE_FROM_L3_HITM,
	PL_SPE_FROM_SYSTEM_CACHE,
	PL_SPE_FROM_PEER_CLUSTER,
	PL_SPE_FROM_PEER_CLUSTER_HITM,
	PL_SPE_FROM_DRAM,
	PL_SPE_FROM_REMOTE,
	PL_SPE_FROM_REMOTE_HITM,
	PL_SPE_FROM_REMOTE_DRAM,
	PL_SPE_FROM_DEVICE,
	PL_SPE_NR_SOURCES,
};

struct pl_spe_core;

/* NULL for a core whose numbers we do not know. Both functions below take that. */
const struct pl_spe_core *pl_spe_core_find(u64 midr);

/* Unknown for all but loads. */
enum pl_spe_source pl_spe_source_of(const struct pl_spe_core *core,
				    const struct pl_spe_record *record);
/* The record as a PERF_SAMPLE_DATA_SRC word; 0 unless it is a load or a store. */
u64 pl_spe_data_src(const struct pl_spe_core *core, const struct pl_spe_record *record);

/* "L1", "peer-core". */
const char *pl_spe_source_name(enum pl_spe_source source);

#endif
