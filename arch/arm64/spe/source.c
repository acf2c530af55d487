// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe/source.h"

/* The fields of union perf_mem_data_src. */
#define OP_LOAD		BIT_ULL(1)
#define OP_STORE	BIT_ULL(2)
#define LVL_NA		BIT_ULL(5)
#define LVL_HIT		BIT_ULL(6)
#define LVL_MISS	BIT_ULL(7)
#define LVL_L1		BIT_ULL(8)
#define LVL_L2		BIT_ULL(10)
#define LVL_L3		BIT_ULL(11)
#define LVL_RAM		BIT_ULL(12)
#define LVL_REMOTE_RAM	BIT_ULL(13)
#define LVL_IO		BIT_ULL(17)
#define SNOOP_NA	BIT_ULL(19)
#define SNOOP_NONE	BIT_ULL(20)
#define SNOOP_HIT	BIT_ULL(21)
#define SNOOP_HITM	BIT_ULL(23)
#define TLB_HIT		BIT_ULL(27)
#define TLB_MISS	BIT_ULL(28)
#define TLB_WALKER	BIT_ULL(31)
#define LEVEL(number)	((u64)(number) << 33)
#define REMOTE		BIT_ULL(37)
#define SNOOP_PEER	BIT_ULL(39)

#define IN_L1		(LVL_L1 | LVL_HIT | LEVEL(1))
#define IN_L2		(LVL_L2 | LVL_HIT | LEVEL(2))
#define IN_L3		(LVL_L3 | LVL_HIT | LEVEL(3))
#define IN_IO		(LVL_IO | LVL_HIT | LEVEL(10))
#define IN_RAM		(LVL_HIT | LEVEL(13))
#define IN_ANY		(LVL_NA | LEVEL(15))

struct pl_spe_core {
	u8 sources[19];
};

static const struct {
	const char *name;
	u64 data_src;
} sources[PL_SPE_NR_SOURCES] = {
	[PL_SPE_FROM_UNKNOWN]		= { "unknown" },
	[PL_SPE_FROM_L1]		= { "L1", IN_L1 | SNOOP_NONE },
	[PL_SPE_FROM_L2]		= { "L2", IN_L2 | SNOOP_NONE },
	[PL_SPE_FROM_L2_HITM]		= { "L2-hitm", IN_L2 | SNOOP_HITM },
	[PL_SPE_FROM_PEER_CORE]		= { "peer-core", IN_L2 | SNOOP_PEER },
	[PL_SPE_FROM_PEER_CORE_HITM]	= { "peer-core-hitm", IN_L2 | SNOOP_PEER | SNOOP_HITM },
	[PL_SPE_FROM_CHIP]		= { "local-chip", IN_L2 | SNOOP_PEER },
	[PL_SPE_FROM_LOCAL_CLUSTER]	= { "local-cluster", IN_L3 | SNOOP_PEER },
	[PL_SPE_FROM_L3]		= { "L3", IN_L3 | SNOOP_HIT },
	[PL_SPE_FROM_L3_HITM]		= { "L3-hitm", IN_L3 | SNOOP_HITM },
	[PL_SPE_FROM_SYSTEM_CACHE]	= { "system-cache", IN_L3 | SNOOP_HIT },
	[PL_SPE_FROM_PEER_CLUSTER]	= { "peer-cluster", IN_L3 | SNOOP_PEER },
	[PL_SPE_FROM_PEER_CLUSTER_HITM]	= { "peer-cluster-hitm",
					    IN_L3 | SNOOP_PEER | SNOOP_HITM },
	[PL_SPE_FROM_DRAM]		= { "DRAM", IN_RAM | LVL_RAM | SNOOP_NONE },
	[PL_SPE_FROM_REMOTE]		= { "remote", IN_ANY | REMOTE | SNOOP_PEER },
	[PL_SPE_FROM_REMOTE_HITM]	= { "remote-hitm",
					    IN_ANY | REMOTE | SNOOP_PEER | SNOOP_HITM },
	[PL_SPE_FROM_REMOTE_DRAM]	= { "remote-DRAM", IN_RAM | LVL_REMOTE_RAM | REMOTE },
	[PL_SPE_FROM_DEVICE]		= { "device", IN_IO | SNOOP_NONE },
};

static const struct pl_spe_core arm = { {
	[0] = PL_SPE_FROM_L1,
	[8] = PL_SPE_FROM_L2,
	[9] = PL_SPE_FROM_PEER_CORE,
	[10] = PL_SPE_FROM_LOCAL_CLUSTER,
	[11] = PL_SPE_FROM_SYSTEM_CACHE,
	[12] = PL_SPE_FROM_PEER_CLUSTER,
	[13] = PL_SPE_FROM_REMOTE,
	[14] = PL_SPE_FROM_DRAM,
} };

static const struct pl_spe_core ampere = { {
	[0] = PL_SPE_FROM_CHIP,
	[3] = PL_SPE_FROM_SYSTEM_CACHE,
	[5] = PL_SPE_FROM_REMOTE,
	[7] = PL_SPE_FROM_DRAM,
	[8] = PL_SPE_FROM_L1,
	[9] = PL_SPE_FROM_L2,
} };

static const struct pl_spe_core hisilicon = { {
	[0] = PL_SPE_FROM_PEER_CORE,
	[1] = PL_SPE_FROM_PEER_CORE_HITM,
	[2] = PL_SPE_FROM_L3,
	[3] = PL_SPE_FROM_L3_HITM,
	[4] = PL_SPE_FROM_PEER_CLUSTER,
	[5] = PL_SPE_FROM_PEER_CLUSTER_HITM,
	[6] = PL_SPE_FROM_REMOTE,
	[7] = PL_SPE_FROM_REMOTE_HITM,
	[8] = PL_SPE_FROM_DRAM,
	[9] = PL_SPE_FROM_REMOTE_DRAM,
	[13] = PL_SPE_FROM_DEVICE,
	[16] = PL_SPE_FROM_L2,
	[17] = PL_SPE_FROM_L2_HITM,
	[18] = PL_SPE_FROM_L1,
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

enum pl_spe_source pl_spe_source_of(const struct pl_spe_core *core,
				    const struct pl_spe_record *record)
{
	if (!core || !pl_spe_is_load(record) || !(record->has & PL_SPE_HAS_SOURCE) ||
	    record->source >= ARRAY_SIZE(core->sources))
		return PL_SPE_FROM_UNKNOWN;
	return core->sources[record->source];
}

const char *pl_spe_source_name(enum pl_spe_source source)
{
	return sources[source].name;
}

static u64 level_by_events(u64 events)
{
	u64 remote = events & PL_SPE_EV_REMOTE ? REMOTE : 0;

	if (events & (PL_SPE_EV_LLC_ACCESS | PL_SPE_EV_LLC_REFILL))
		return remote | LVL_L3 | (events & PL_SPE_EV_LLC_REFILL ? LVL_MISS : LVL_HIT);
	if (events & (PL_SPE_EV_L1D_ACCESS | PL_SPE_EV_L1D_REFILL))
		return remote | LVL_L1 | (events & PL_SPE_EV_L1D_REFILL ? LVL_MISS : LVL_HIT);
	return remote;
}

static u64 level_of(const struct pl_spe_core *core, const struct pl_spe_record *record)
{
	if (!core)
		return level_by_events(record->events);
	if (!pl_spe_is_load(record))
		return IN_ANY | SNOOP_NA;
	if (record->has & PL_SPE_HAS_SOURCE)
		return sources[pl_spe_source_of(core, record)].data_src;
	/* perf takes every load without a source for a hit in L1, even one that missed. */
	return record->events & PL_SPE_EV_L1D_REFILL ? level_by_events(record->events) :
	       sources[PL_SPE_FROM_L1].data_src;
}

u64 pl_spe_data_src(const struct pl_spe_core *core, const struct pl_spe_record *record)
{
	u64 word;

	if (!pl_spe_is_memory(record))
		return 0;
	word = (pl_spe_is_load(record) ? OP_LOAD : OP_STORE) | level_of(core, record);
	if (record->events & (PL_SPE_EV_TLB_ACCESS | PL_SPE_EV_TLB_REFILL))
		word |= TLB_WALKER | (record->events & PL_SPE_EV_TLB_REFILL ? TLB_MISS : TLB_HIT);
	return word;
}
