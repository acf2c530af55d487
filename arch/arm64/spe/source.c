// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe/source.h"
#include "util/sample/data-src.h"

struct pl_spe_core {
	u8 sources[19];		/* enum pl_mem_source, by the core's own number */
};

static const struct pl_spe_core arm = { .sources = {
	[0] = PL_FROM_L1,
	[8] = PL_FROM_L2,
	[9] = PL_FROM_PEER_CORE,
	[10] = PL_FROM_LOCAL_CLUSTER,
	[11] = PL_FROM_SYSTEM_CACHE,
	[12] = PL_FROM_PEER_CLUSTER,
	[13] = PL_FROM_REMOTE,
	[14] = PL_FROM_DRAM,
} };

static const struct pl_spe_core ampere = { .sources = {
	[0] = PL_FROM_CHIP,
	[3] = PL_FROM_SYSTEM_CACHE,
	[5] = PL_FROM_REMOTE,
	[7] = PL_FROM_DRAM,
	[8] = PL_FROM_L1,
	[9] = PL_FROM_L2,
} };

static const struct pl_spe_core hisilicon = { .sources = {
	[0] = PL_FROM_PEER_CORE,
	[1] = PL_FROM_PEER_CORE_HITM,
	[2] = PL_FROM_L3,
	[3] = PL_FROM_L3_HITM,
	[4] = PL_FROM_PEER_CLUSTER,
	[5] = PL_FROM_PEER_CLUSTER_HITM,
	[6] = PL_FROM_REMOTE,
	[7] = PL_FROM_REMOTE_HITM,
	[8] = PL_FROM_DRAM,
	[9] = PL_FROM_REMOTE_DRAM,
	[13] = PL_FROM_DEVICE,
	[16] = PL_FROM_L2,
	[17] = PL_FROM_L2_HITM,
	[18] = PL_FROM_L1,
} };

const struct pl_spe_core *pl_spe_core_find(u64 midr)
{
	/* The implementer, then the part. */
	switch ((midr >> 24 & 0xff) << 12 | (midr >> 4 & 0xfff)) {
	case 0x41d0c: case 0x41d40: case 0x41d44: case 0x41d49: case 0x41d4b:
	case 0x41d4c: case 0x41d4d: case 0x41d4e: case 0x41d4f: case 0x41d81:
	case 0x41d82: case 0x41d84: case 0x41d85: case 0x41d87: case 0x41d89:
	case 0x4e010:
		return &arm;
	case 0xc0ac4:
		return &ampere;
	case 0x48d06:
		return &hisilicon;
	default:
		return NULL;
	}
}

enum pl_mem_source pl_spe_source_of(const struct pl_spe_core *core,
				    const struct pl_spe_record *record)
{
	if (!core || !pl_spe_is_load(record) || !(record->has & PL_SPE_HAS_SOURCE) ||
	    record->source >= ARRAY_SIZE(core->sources))
		return PL_FROM_UNKNOWN;
	return core->sources[record->source];
}

static u64 hit_unless(u64 missed)
{
	return missed ? PL_MEM_LVL_MISS : PL_MEM_LVL_HIT;
}

static u64 level_by_events(u64 events)
{
	u64 remote = events & PL_SPE_EV_REMOTE ? PL_MEM_REMOTE : 0;

	if (events & (PL_SPE_EV_LLC_ACCESS | PL_SPE_EV_LLC_REFILL))
		return remote | PL_MEM_LVL_L3 | hit_unless(events & PL_SPE_EV_LLC_REFILL);
	if (events & (PL_SPE_EV_L1D_ACCESS | PL_SPE_EV_L1D_REFILL))
		return remote | PL_MEM_LVL_L1 | hit_unless(events & PL_SPE_EV_L1D_REFILL);
	return remote;
}

static u64 level_of(const struct pl_spe_core *core, const struct pl_spe_record *record)
{
	if (!core)
		return level_by_events(record->events);
	if (!pl_spe_is_load(record))
		return PL_MEM_LVL_NA | PL_MEM_LEVEL(PL_LEVEL_NA) | PL_MEM_SNOOP_NA;
	if (record->has & PL_SPE_HAS_SOURCE)
		return pl_mem_source_data_src(pl_spe_source_of(core, record));
	/* perf takes every load without a source for a hit in L1, even one that missed. */
	if (record->events & PL_SPE_EV_L1D_REFILL)
		return level_by_events(record->events);
	return pl_mem_source_data_src(PL_FROM_L1);
}

u64 pl_spe_data_src(const struct pl_spe_core *core, const struct pl_spe_record *record)
{
	u64 word;

	if (!pl_spe_is_memory(record))
		return 0;
	word = (pl_spe_is_load(record) ? PL_MEM_OP_LOAD : PL_MEM_OP_STORE) | level_of(core, record);
	if (record->events & PL_SPE_EV_TLB_REFILL)
		return word | PL_MEM_TLB_WALKER | PL_MEM_TLB_MISS;
	if (record->events & PL_SPE_EV_TLB_ACCESS)
		return word | PL_MEM_TLB_WALKER | PL_MEM_TLB_HIT;
	return word;
}

void pl_spe_describe(const struct pl_spe_core *core, const struct pl_spe_record *record,
		     struct pl_mem_op *op)
{
	u64 events = record->events;

	*op = (struct pl_mem_op){
		.address = pl_spe_address(record, PL_SPE_VIRTUAL),
		.physical_address = pl_spe_address(record, PL_SPE_PHYSICAL),
		.latency = record->latencies[PL_SPE_TOTAL],
		.has_address = record->has & PL_SPE_HAS_ADDRESS(PL_SPE_VIRTUAL),
		.has_latency = record->has & PL_SPE_HAS_COUNTER(PL_SPE_TOTAL),
	};
	if (pl_spe_is_branch(record)) {
		op->kind = PL_OP_BRANCH;
		op->misses = !!(events & PL_SPE_EV_MISPREDICTED) << PL_OP_MISS_BRANCH;
	}
	if (!pl_spe_is_memory(record))
		return;

	op->kind = pl_spe_is_load(record) ? PL_OP_LOAD : PL_OP_STORE;
	op->misses = !!(events & PL_SPE_EV_L1D_REFILL) << PL_OP_MISS_L1D |
		     !!(events & PL_SPE_EV_LLC_REFILL) << PL_OP_MISS_LLC |
		     !!(events & PL_SPE_EV_TLB_REFILL) << PL_OP_MISS_TLB;
	op->data_src = pl_spe_data_src(core, record);
	op->source = pl_spe_source_of(core, record);
	if (!op->source && op->kind == PL_OP_LOAD && (record->has & PL_SPE_HAS_SOURCE))
		op->source = PL_FROM_NUMBERED +
			     min(record->source, (u64)UINT16_MAX - PL_FROM_NUMBERED);
}
