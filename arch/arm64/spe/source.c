// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe/source.h"
#include "util/sample/data-src.h"

#define L1D_EVENTS	(PL_SPE_EV_L1D_ACCESS | PL_SPE_EV_L1D_REFILL)
#define L2D_EVENTS	(PL_SPE_EV_L2D_ACCESS | PL_SPE_EV_L2D_MISS)
#define LLC_EVENTS	(PL_SPE_EV_LLC_ACCESS | PL_SPE_EV_LLC_REFILL)
/* These came with version 1.4 of SPE. */
#define NEWER_EVENTS	(L2D_EVENTS | PL_SPE_EV_FETCHING | PL_SPE_EV_SNOOPED)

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

/* A core whose numbers we do not know, but whose events tell every level apart. */
static const struct pl_spe_core with_newer_events;

const struct pl_spe_core *pl_spe_core_find(u64 midr, u64 event_filter)
{
	/* The implementer, then the part. */
	switch ((midr >> 24 & 0xff) << 12 | (midr >> 4 & 0xfff)) {
	case 0x41d0c: case 0x41d40: case 0x41d44: case 0x41d49: case 0x41d4b:
	case 0x41d4c: case 0x41d4d: case 0x41d4e: case 0x41d4f: case 0x41d81:
	case 0x41d82: case 0x41d84: case 0x41d85: case 0x41d87: case 0x41d89:
	case 0x4e010: case 0x6dd49:
		return &arm;
	case 0xc0ac4:
		return &ampere;
	case 0x48d06:
		return &hisilicon;
	case 0x41d8e:
		return &with_newer_events;
	default:
		return event_filter & L2D_EVENTS ? &with_newer_events : NULL;
	}
}

static enum pl_mem_source source_by_number(const struct pl_spe_core *core,
					   const struct pl_spe_record *record)
{
	if (!core || !(record->has & PL_SPE_HAS_SOURCE) ||
	    record->source >= ARRAY_SIZE(core->sources))
		return PL_FROM_UNKNOWN;
	return core->sources[record->source];
}

static bool has_newer_events(const struct pl_spe_core *core, u64 events)
{
	return core == &with_newer_events || (events & NEWER_EVENTS);
}

static enum pl_mem_source source_by_events(u64 events)
{
	bool is_hitm = (events & PL_SPE_EV_SNOOPED) && (events & PL_SPE_EV_MODIFIED);

	if (events & PL_SPE_EV_REMOTE)
		return is_hitm ? PL_FROM_REMOTE_HITM : PL_FROM_REMOTE;
	if (events & PL_SPE_EV_SNOOPED)
		return is_hitm ? PL_FROM_PEER_HITM : PL_FROM_PEER;
	if ((events & L1D_EVENTS) == PL_SPE_EV_L1D_ACCESS)
		return PL_FROM_L1;
	if (events & PL_SPE_EV_FETCHING)
		return PL_FROM_FILL_BUFFER;
	if ((events & L2D_EVENTS) == PL_SPE_EV_L2D_ACCESS)
		return PL_FROM_L2;
	if (events & LLC_EVENTS)
		return events & PL_SPE_EV_LLC_REFILL ? PL_FROM_DRAM : PL_FROM_L3;
	return PL_FROM_UNKNOWN;
}

enum pl_mem_source pl_spe_source_of(const struct pl_spe_core *core,
				    const struct pl_spe_record *record)
{
	enum pl_mem_source source;

	if (!pl_spe_is_load(record))
		return PL_FROM_UNKNOWN;
	source = source_by_number(core, record);
	if (!source && has_newer_events(core, record->events))
		return source_by_events(record->events);
	return source;
}

static u64 hit_unless(u64 missed)
{
	return missed ? PL_MEM_LVL_MISS : PL_MEM_LVL_HIT;
}

/* The farthest level that the access is known to have reached, as perf 6.12 gives it. */
static u64 level_by_events(u64 events)
{
	if (events & LLC_EVENTS)
		return PL_MEM_LVL_L3 | hit_unless(events & PL_SPE_EV_LLC_REFILL);
	if (events & L1D_EVENTS)
		return PL_MEM_LVL_L1 | hit_unless(events & PL_SPE_EV_L1D_REFILL);
	return 0;
}

/* As later versions of perf give it: the nearest hit, or else the farthest miss. */
static u64 level_by_newer_events(u64 events)
{
	const u64 l1 = PL_MEM_LVL_L1 | PL_MEM_LEVEL(PL_LEVEL_L1);
	const u64 l2 = PL_MEM_LVL_L2 | PL_MEM_LEVEL(PL_LEVEL_L2);
	const u64 l3 = PL_MEM_LVL_L3 | PL_MEM_LEVEL(PL_LEVEL_L3);

	if ((events & L1D_EVENTS) == PL_SPE_EV_L1D_ACCESS)
		return l1 | PL_MEM_LVL_HIT;
	if (events & PL_SPE_EV_FETCHING)
		return PL_MEM_LVL_LFB | PL_MEM_LEVEL(PL_LEVEL_LFB) | PL_MEM_LVL_HIT;
	if ((events & L2D_EVENTS) == PL_SPE_EV_L2D_ACCESS)
		return l2 | PL_MEM_LVL_HIT;
	if (events & LLC_EVENTS)
		return l3 | hit_unless(events & PL_SPE_EV_LLC_REFILL);
	if (events & L2D_EVENTS)
		return l2 | PL_MEM_LVL_MISS;
	if (events & L1D_EVENTS)
		return l1 | PL_MEM_LVL_MISS;
	return PL_MEM_LVL_NA | PL_MEM_LEVEL(PL_LEVEL_NA);
}

/* A modified line that was not snooped is the core's own copy, and no sign of sharing. */
static u64 snoop_by_events(u64 events)
{
	if (!(events & PL_SPE_EV_SNOOPED))
		return PL_MEM_SNOOP_NA;
	return events & PL_SPE_EV_MODIFIED ? PL_MEM_SNOOP_HITM : PL_MEM_SNOOP_HIT;
}

static u64 level_of(const struct pl_spe_core *core, const struct pl_spe_record *record)
{
	enum pl_mem_source source = pl_spe_is_load(record) ? source_by_number(core, record) : 0;
	u64 events = record->events, remote = events & PL_SPE_EV_REMOTE ? PL_MEM_REMOTE : 0;

	if (source)
		return pl_mem_source_data_src(source) |
		       (snoop_by_events(events) & PL_MEM_SNOOP_HITM);
	if (has_newer_events(core, events))
		return remote | level_by_newer_events(events) | snoop_by_events(events);
	if (!core)
		return remote | level_by_events(events);
	if (!pl_spe_is_load(record))
		return PL_MEM_LVL_NA | PL_MEM_LEVEL(PL_LEVEL_NA) | PL_MEM_SNOOP_NA;
	if (record->has & PL_SPE_HAS_SOURCE)
		return 0;
	/* perf takes every load without a source for a hit in L1, even one that missed. */
	if (events & PL_SPE_EV_L1D_REFILL)
		return remote | level_by_events(events);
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
