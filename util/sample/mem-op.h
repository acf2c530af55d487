/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One operation that the hardware followed through the pipeline and the memory system. Arm SPE
 * records and the samples of Intel PEBS and AMD IBS all become this, so every view counts alike.
 */
#ifndef PL_SAMPLE_MEM_OP_H
#define PL_SAMPLE_MEM_OP_H

#include "util/sample/sample.h"

enum pl_op_kind {
	PL_OP_OTHER,
	PL_OP_LOAD,
	PL_OP_STORE,
	PL_OP_BRANCH,
	PL_NR_OP_KINDS,
};

/* Only a load or a store can have the first three, and only a branch the last. */
enum pl_op_miss {
	PL_OP_MISS_L1D,
	PL_OP_MISS_LLC,
	PL_OP_MISS_TLB,
	PL_OP_MISS_BRANCH,
	PL_NR_OP_MISSES,
};

/* Where a load's data came from, from near to far. "Hitm" means that the line was modified. */
enum pl_mem_source {
	PL_FROM_UNKNOWN,
	PL_FROM_L1,
	PL_FROM_FILL_BUFFER,
	PL_FROM_L2,
	PL_FROM_L2_HITM,
	PL_FROM_PEER_CORE,
	PL_FROM_PEER_CORE_HITM,
	PL_FROM_CHIP,
	PL_FROM_LOCAL_CLUSTER,
	PL_FROM_L3,
	PL_FROM_L3_HITM,
	PL_FROM_SYSTEM_CACHE,
	PL_FROM_PEER_CLUSTER,
	PL_FROM_PEER_CLUSTER_HITM,
	PL_FROM_PEER,		/* some other core's cache, at a distance that is not known */
	PL_FROM_PEER_HITM,
	PL_FROM_DRAM,
	PL_FROM_REMOTE,
	PL_FROM_REMOTE_HITM,
	PL_FROM_REMOTE_DRAM,
	PL_FROM_DEVICE,
	/* A source that has no name is this plus the core's own number for it. */
	PL_FROM_NUMBERED,
};

struct pl_mem_op {
	u64 address, physical_address;	/* of the data, or 0 */
	u64 data_src;			/* as in a sample */
	u32 latency;			/* in cycles, from start to end */
	u16 source;			/* enum pl_mem_source; it stops at UINT16_MAX */
	u8 kind;			/* enum pl_op_kind */
	u8 misses;			/* a bit for each enum pl_op_miss */
	bool has_address, has_latency;
};

/* For a sample that has a data source, as those of PEBS and IBS do. */
void pl_mem_op_of_sample(const struct pl_attr *attr, const struct pl_sample *sample,
			 struct pl_mem_op *op);

/* Such as "L1" or "peer-core". @source is below PL_FROM_NUMBERED. */
const char *pl_mem_source_name(enum pl_mem_source source);
/* The level and snoop parts of the data_src word of a load that came from @source. */
u64 pl_mem_source_data_src(enum pl_mem_source source);

#endif
