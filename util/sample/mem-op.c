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
	[PL_FROM_DRAM]			= SOURCE("DRAM", IN_RAM | PL_MEM_LVL_RAM | PL_MEM_SNOOP_NONE),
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
