/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a load's data came from. Each family of cores has its own numbers for that. */
#ifndef PL_ARCH_ARM64_SPE_SOURCE_H
#define PL_ARCH_ARM64_SPE_SOURCE_H

#include "arch/arm64/spe/record.h"
#include "util/sample/mem-op.h"

struct pl_spe_core;

/*
 * Returns NULL for a core whose sources we cannot name; the functions below accept that.
 * @event_filter has the events that the core can filter by, or is 0.
 */
const struct pl_spe_core *pl_spe_core_find(u64 midr, u64 event_filter);

/* Only a load has a source. */
enum pl_mem_source pl_spe_source_of(const struct pl_spe_core *core,
				    const struct pl_spe_record *record);
/* The record as a PERF_SAMPLE_DATA_SRC word, which is 0 unless it is a load or a store. */
u64 pl_spe_data_src(const struct pl_spe_core *core, const struct pl_spe_record *record);
/* The record in the terms that all kinds of hardware share. */
void pl_spe_describe(const struct pl_spe_core *core, const struct pl_spe_record *record,
		     struct pl_mem_op *op);

#endif
