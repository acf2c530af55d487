// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/mem-levels.h"
#include "util/sample/data-src.h"

/* The one counter @name if @condition holds, else none. */
#define IF(condition, name) ((u32)!!(condition) << PL_LC_##name)

/* Some cores say only that the data came from afar. With hops, it may be from the same node. */
static bool is_far(u64 word)
{
	return (word & PL_MEM_REMOTE) && !pl_mem_hops(word);
}

static u32 hits_of_load(u64 word)
{
	bool is_far_ram = (word & (PL_MEM_LVL_FAR_RAM1 | PL_MEM_LVL_FAR_RAM2)) || is_far(word);
	u64 in_cache = word & (PL_MEM_LVL_L2 | PL_MEM_LVL_L3), is_hitm = word & PL_MEM_SNOOP_HITM;
	u32 set = IF(word & PL_MEM_LVL_UNCACHED, LOAD_UNCACHED) |
		  IF(word & PL_MEM_LVL_IO, LOAD_IO) |
		  IF(word & PL_MEM_LVL_LFB, FILL_BUFFER) |
		  IF(word & PL_MEM_LVL_L1, L1) |
		  IF((word & PL_MEM_LVL_L2) && !is_hitm, L2) |
		  IF((word & PL_MEM_LVL_L3) && !is_hitm, LLC) |
		  IF(in_cache && is_hitm, LOCAL_HITM) |
		  IF(in_cache && (word & PL_MEM_SNOOP_PEER), LOCAL_PEER) |
		  IF(word & PL_MEM_LVL_RAM, LOCAL_DRAM) |
		  IF(is_far_ram, REMOTE_DRAM);

	if (set & (PL_LC(LOCAL_DRAM) | PL_LC(REMOTE_DRAM)))
		set |= word & PL_MEM_SNOOP_HIT ? PL_LC(SHARED) : PL_LC(EXCLUSIVE);
	return set;
}

static u32 snoop_of_far_load(u64 word)
{
	if (word & PL_MEM_SNOOP_HIT)
		return PL_LC(REMOTE_HIT);
	if (word & PL_MEM_SNOOP_HITM)
		return PL_LC(REMOTE_HITM);
	return word & PL_MEM_SNOOP_PEER ? PL_LC(REMOTE_HIT) | PL_LC(REMOTE_PEER) : 0;
}

static u32 levels_of_load(u64 word)
{
	u32 set = IF(word & PL_MEM_LVL_MISS, LOAD_MISS);

	if (word & PL_MEM_LVL_HIT)
		set |= hits_of_load(word);
	if ((word & (PL_MEM_LVL_FAR_CACHE1 | PL_MEM_LVL_FAR_CACHE2)) || is_far(word))
		set |= snoop_of_far_load(word);
	/* SPE's events can tell of a HITM while they give only the levels that were missed. */
	else if ((word & PL_MEM_LVL_MISS) && (word & PL_MEM_SNOOP_HITM))
		set |= PL_LC(LOCAL_HITM);
	return set;
}

static u32 levels_of_store(u64 word)
{
	u64 hit = word & PL_MEM_LVL_HIT, in_l1 = word & PL_MEM_LVL_L1;

	return IF(hit && (word & PL_MEM_LVL_UNCACHED), STORE_UNCACHED) |
	       IF(hit && in_l1, STORE_L1_HIT) |
	       IF((word & PL_MEM_LVL_MISS) && in_l1, STORE_L1_MISS) |
	       IF(word & PL_MEM_LVL_NA, STORE_NO_LEVEL);
}

u32 pl_levels_of(const struct pl_mem_op *op)
{
	u64 word = op->data_src;
	u32 set = PL_LC(RECORDS) |
		  IF(word & PL_MEM_LOCKED, LOCKED) |
		  IF(word & PL_MEM_BLOCK_DATA, BLOCKED_BY_DATA) |
		  IF(word & PL_MEM_BLOCK_ADDRESS, BLOCKED_BY_ADDRESS);

	if (op->kind == PL_OP_LOAD)
		return set | PL_LC(LOADS) |
		       (op->address ? levels_of_load(word) : PL_LC(LOAD_NO_ADDRESS));
	if (op->kind == PL_OP_STORE)
		return set | PL_LC(STORES) |
		       (op->address ? levels_of_store(word) : PL_LC(STORE_NO_ADDRESS));
	return set | PL_LC(NO_OPERATION);
}
