// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/data-src.h"
#include "util/sample/mem-op.h"

#define IN_L1		(PL_MEM_LVL_HIT | PL_MEM_LVL_L1 | PL_MEM_LEVEL(PL_LEVEL_L1))
#define IN_LFB		(PL_MEM_LVL_HIT | PL_MEM_LVL_LFB | PL_MEM_LEVEL(PL_LEVEL_LFB))
#define IN_L2		(PL_MEM_LVL_HIT | PL_MEM_LVL_L2 | PL_MEM_LEVEL(PL_LEVEL_L2))
#define IN_L3		(PL_MEM_LVL_HIT | PL_MEM_LVL_L3 | PL_MEM_LEVEL(PL_LEVEL_L3))
#define IN_IO		(PL_MEM_LVL_HIT | PL_MEM_LVL_IO | PL_MEM_LEVEL(PL_LEVEL_IO))
#define IN_RAM		(PL_MEM_LVL_HIT | PL_MEM_LEVEL(PL_LEVEL_RAM))
#define IN_ANY		(PL_MEM_LVL_HIT | PL_MEM_LEVEL(PL_LEVEL_ANY_CACHE))
#define FAR_AWAY	(PL_MEM_LVL_NA | PL_MEM_LEVEL(PL_LEVEL_NA) | PL_MEM_REMOTE)
#define PEER_HITM	(PL_MEM_SNOOP_PEER | PL_MEM_SNOOP_HITM)

#define SOURCE(text, word) { .name = text, .data_src = word }

static const struct {
	const char *name;
	u64 data_src;
} sources[PL_FROM_NUMBERED] = {
	[PL_FROM_UNKNOWN]		= SOURCE("unknown", 0),
	[PL_FROM_L1]			= SOURCE("L1", IN_L1 | PL_MEM_SNOOP_NONE),
	[PL_FROM_FILL_BUFFER]		= SOURCE("fill-buffer", IN_LFB | PL_MEM_SNOOP_NONE),
	[PL_FROM_L2]			= SOURCE("L2", IN_L2 | PL_MEM_SNOOP_NONE),
	[PL_FROM_L2_HITM]		= SOURCE("L2-hitm", IN_L2 | PL_MEM_SNOOP_HITM),
	[PL_FROM_PEER_CORE]		= SOURCE("peer-core", IN_L2 | PL_MEM_SNOOP_PEER),
	[PL_FROM_PEER_CORE_HITM]	= SOURCE("peer-core-hitm", IN_L2 | PEER_HITM),
	[PL_FROM_CHIP]			= SOURCE("local-chip", IN_L2 | PL_MEM_SNOOP_PEER),
	[PL_FROM_LOCAL_CLUSTER]		= SOURCE("local-cluster", IN_L3 | PL_MEM_SNOOP_PEER),
	[PL_FROM_L3]			= SOURCE("L3", IN_L3 | PL_MEM_SNOOP_HIT),
	[PL_FROM_L3_HITM]		= SOURCE("L3-hitm", IN_L3 | PL_MEM_SNOOP_HITM),
	[PL_FROM_SYSTEM_CACHE]		= SOURCE("system-cache", IN_L3 | PL_MEM_SNOOP_HIT),
	[PL_FROM_PEER_CLUSTER]		= SOURCE("peer-cluster", IN_L3 | PL_MEM_SNOOP_PEER),
	[PL_FROM_PEER_CLUSTER_HITM]	= SOURCE("peer-cluster-hitm", IN_L3 | PEER_HITM),
	[PL_FROM_PEER]			= SOURCE("peer", IN_ANY | PL_MEM_SNOOP_PEER),
	[PL_FROM_PEER_HITM]		= SOURCE("peer-hitm", IN_ANY | PEER_HITM),
	[PL_FROM_DRAM]			= SOURCE("DRAM",
						 IN_RAM | PL_MEM_LVL_RAM | PL_MEM_SNOOP_NONE),
	[PL_FROM_REMOTE]		= SOURCE("remote", FAR_AWAY | PL_MEM_SNOOP_PEER),
	[PL_FROM_REMOTE_HITM]		= SOURCE("remote-hitm", FAR_AWAY | PEER_HITM),
	[PL_FROM_REMOTE_DRAM]		= SOURCE("remote-DRAM",
						 IN_RAM | PL_MEM_LVL_FAR_RAM1 | PL_MEM_REMOTE),
	[PL_FROM_DEVICE]		= SOURCE("device", IN_IO | PL_MEM_SNOOP_NONE),
};

const char *pl_mem_source_name(enum pl_mem_source source)
{
	return sources[source].name;
}

u64 pl_mem_source_data_src(enum pl_mem_source source)
{
	return sources[source].data_src;
}

/* The level by its number, also for kernels that give only the older bits. */
static enum pl_mem_level level_of(u64 word)
{
	enum pl_mem_level level = pl_mem_level(word);

	if (level && level != PL_LEVEL_NA)
		return level;
	if (word & (PL_MEM_LVL_RAM | PL_MEM_LVL_FAR_RAM1 | PL_MEM_LVL_FAR_RAM2))
		return PL_LEVEL_RAM;
	if (word & (PL_MEM_LVL_IO | PL_MEM_LVL_UNCACHED))
		return PL_LEVEL_IO;
	if (word & PL_MEM_LVL_L3)
		return PL_LEVEL_L3;
	if (word & PL_MEM_LVL_L2)
		return PL_LEVEL_L2;
	if (word & PL_MEM_LVL_LFB)
		return PL_LEVEL_LFB;
	return word & PL_MEM_LVL_L1 ? PL_LEVEL_L1 : PL_LEVEL_NA;
}

/* With one hop, the data came from another core of the same node. */
static bool is_remote(u64 word)
{
	const u64 far = PL_MEM_LVL_FAR_RAM1 | PL_MEM_LVL_FAR_RAM2 | PL_MEM_LVL_FAR_CACHE1 |
			PL_MEM_LVL_FAR_CACHE2 | PL_MEM_REMOTE;

	return (word & far) && pl_mem_hops(word) != 1;
}

static enum pl_mem_source source_of(u64 word)
{
	static const u8 by_level[PL_LEVEL_NA + 1] = {
		[PL_LEVEL_L1]		= PL_FROM_L1,
		[PL_LEVEL_LFB]		= PL_FROM_FILL_BUFFER,
		[PL_LEVEL_L2]		= PL_FROM_L2,
		[PL_LEVEL_L2_BUFFER]	= PL_FROM_FILL_BUFFER,
		[PL_LEVEL_L3]		= PL_FROM_L3,
		[PL_LEVEL_L4]		= PL_FROM_SYSTEM_CACHE,
		[PL_LEVEL_MEMORY_CACHE]	= PL_FROM_SYSTEM_CACHE,
		[PL_LEVEL_ANY_CACHE]	= PL_FROM_PEER,
		[PL_LEVEL_RAM]		= PL_FROM_DRAM,
		[PL_LEVEL_PMEM]		= PL_FROM_DEVICE,
		[PL_LEVEL_CXL]		= PL_FROM_DEVICE,
		[PL_LEVEL_IO]		= PL_FROM_DEVICE,
		[PL_LEVEL_UNCACHED]	= PL_FROM_DEVICE,
	};
	enum pl_mem_source source = word & PL_MEM_LVL_MISS ? 0 : by_level[level_of(word)];
	bool is_hitm = word & PL_MEM_SNOOP_HITM;

	if (is_remote(word) && source == PL_FROM_DRAM)
		return PL_FROM_REMOTE_DRAM;
	if (is_remote(word))
		return is_hitm ? PL_FROM_REMOTE_HITM : PL_FROM_REMOTE;
	if (is_hitm)
		return source == PL_FROM_L3 ? PL_FROM_L3_HITM : PL_FROM_PEER_HITM;
	return word & PL_MEM_SNOOP_PEER ? PL_FROM_PEER : source;
}

static u8 misses_of(u64 word)
{
	enum pl_mem_level level = level_of(word);
	enum pl_mem_source source = source_of(word);
	bool missed = word & PL_MEM_LVL_MISS;
	bool past_l1 = missed || source > PL_FROM_L1;
	bool past_llc = (missed && level == PL_LEVEL_L3) || source >= PL_FROM_DRAM;

	return past_l1 << PL_OP_MISS_L1D | past_llc << PL_OP_MISS_LLC |
	       !!(word & PL_MEM_TLB_MISS) << PL_OP_MISS_TLB;
}

void pl_mem_op_of_sample(const struct pl_attr *attr, const struct pl_sample *sample,
			 struct pl_mem_op *op)
{
	u64 word = sample->data_src;

	*op = (struct pl_mem_op){
		.address = sample->addr, .has_address = sample->addr, .data_src = word,
	};
	if (attr->sample_type & PERF_SAMPLE_PHYS_ADDR)
		op->physical_address = sample->phys_addr;
	/* A weight of three parts has the latency in its low half. Most stores have none. */
	if (attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
		op->latency = sample->weight;
	else if (attr->sample_type & PERF_SAMPLE_WEIGHT)
		op->latency = min(sample->weight, (u64)UINT32_MAX);
	op->has_latency = op->latency;
	if (!(word & (PL_MEM_OP_LOAD | PL_MEM_OP_STORE)))
		return;
	op->kind = word & PL_MEM_OP_LOAD ? PL_OP_LOAD : PL_OP_STORE;
	op->misses = misses_of(word);
	if (op->kind == PL_OP_LOAD)
		op->source = source_of(word);
}
