/* SPDX-License-Identifier: GPL-2.0-only */
/* The layout of a sample's data_src word, which the kernel calls union perf_mem_data_src. */
#ifndef PL_SAMPLE_DATA_SRC_H
#define PL_SAMPLE_DATA_SRC_H

#include "util/base/buffer.h"

#define PL_MEM_OP_NA		BIT_ULL(0)
#define PL_MEM_OP_LOAD		BIT_ULL(1)
#define PL_MEM_OP_STORE		BIT_ULL(2)
#define PL_MEM_OP_PREFETCH	BIT_ULL(3)
#define PL_MEM_OP_EXEC		BIT_ULL(4)

/* The older way to give a level. Newer kernels also give its number, or only that. */
#define PL_MEM_LVL_NA		BIT_ULL(5)
#define PL_MEM_LVL_HIT		BIT_ULL(6)
#define PL_MEM_LVL_MISS		BIT_ULL(7)
#define PL_MEM_LVL_L1		BIT_ULL(8)
#define PL_MEM_LVL_LFB		BIT_ULL(9)
#define PL_MEM_LVL_L2		BIT_ULL(10)
#define PL_MEM_LVL_L3		BIT_ULL(11)
#define PL_MEM_LVL_RAM		BIT_ULL(12)
#define PL_MEM_LVL_FAR_RAM1	BIT_ULL(13)
#define PL_MEM_LVL_FAR_RAM2	BIT_ULL(14)
#define PL_MEM_LVL_FAR_CACHE1	BIT_ULL(15)
#define PL_MEM_LVL_FAR_CACHE2	BIT_ULL(16)
#define PL_MEM_LVL_IO		BIT_ULL(17)
#define PL_MEM_LVL_UNCACHED	BIT_ULL(18)

#define PL_MEM_SNOOP_NA		BIT_ULL(19)
#define PL_MEM_SNOOP_NONE	BIT_ULL(20)
#define PL_MEM_SNOOP_HIT	BIT_ULL(21)
#define PL_MEM_SNOOP_MISS	BIT_ULL(22)
#define PL_MEM_SNOOP_HITM	BIT_ULL(23)

#define PL_MEM_LOCK_NA		BIT_ULL(24)
#define PL_MEM_LOCKED		BIT_ULL(25)

#define PL_MEM_TLB_NA		BIT_ULL(26)
#define PL_MEM_TLB_HIT		BIT_ULL(27)
#define PL_MEM_TLB_MISS		BIT_ULL(28)
#define PL_MEM_TLB_L1		BIT_ULL(29)
#define PL_MEM_TLB_L2		BIT_ULL(30)
#define PL_MEM_TLB_WALKER	BIT_ULL(31)
#define PL_MEM_TLB_FAULT	BIT_ULL(32)

#define PL_MEM_LEVEL(level)	((u64)(level) << 33)
#define PL_MEM_REMOTE		BIT_ULL(37)
#define PL_MEM_SNOOP_FORWARD	BIT_ULL(38)
#define PL_MEM_SNOOP_PEER	BIT_ULL(39)

#define PL_MEM_BLOCK_NA		BIT_ULL(40)
#define PL_MEM_BLOCK_DATA	BIT_ULL(41)
#define PL_MEM_BLOCK_ADDRESS	BIT_ULL(42)

#define PL_MEM_HOPS(hops)	((u64)(hops) << 43)

/* All the bits from @first to @last. */
#define PL_MEM_BITS(first, last) (2 * PL_MEM_##last - PL_MEM_##first)

#define PL_MEM_OP_BITS		PL_MEM_BITS(OP_NA, OP_EXEC)
#define PL_MEM_LVL_BITS		PL_MEM_BITS(LVL_NA, LVL_UNCACHED)
#define PL_MEM_SNOOP_BITS	(PL_MEM_BITS(SNOOP_NA, SNOOP_HITM) | \
				 PL_MEM_BITS(SNOOP_FORWARD, SNOOP_PEER))
#define PL_MEM_LOCK_BITS	PL_MEM_BITS(LOCK_NA, LOCKED)
#define PL_MEM_TLB_BITS		PL_MEM_BITS(TLB_NA, TLB_FAULT)
#define PL_MEM_BLOCK_BITS	PL_MEM_BITS(BLOCK_NA, BLOCK_ADDRESS)

enum pl_mem_level {
	PL_LEVEL_L1		= 1,
	PL_LEVEL_L2		= 2,
	PL_LEVEL_L3		= 3,
	PL_LEVEL_L4		= 4,
	PL_LEVEL_L2_BUFFER	= 5,
	PL_LEVEL_MEMORY_CACHE	= 6,
	PL_LEVEL_UNCACHED	= 8,
	PL_LEVEL_CXL		= 9,
	PL_LEVEL_IO		= 10,
	PL_LEVEL_ANY_CACHE	= 11,
	PL_LEVEL_LFB		= 12,
	PL_LEVEL_RAM		= 13,
	PL_LEVEL_PMEM		= 14,
	PL_LEVEL_NA		= 15,
};

static inline enum pl_mem_level pl_mem_level(u64 data_src)
{
	return data_src / PL_MEM_LEVEL(1) % 16;
}

static inline unsigned int pl_mem_hops(u64 data_src)
{
	return data_src / PL_MEM_HOPS(1) % 8;
}

/* Only those bits of @word that say something about its level. */
u64 pl_mem_level_bits(u64 word);

/* Each appends one part of @word in perf's words, such as "LOAD", "L1 hit" or "HitM". */
void pl_put_mem_operation(struct pl_buffer *out, u64 word);
void pl_put_mem_level(struct pl_buffer *out, u64 word);
void pl_put_mem_snoop(struct pl_buffer *out, u64 word);
void pl_put_mem_tlb(struct pl_buffer *out, u64 word);
void pl_put_mem_lock(struct pl_buffer *out, u64 word);
void pl_put_mem_block(struct pl_buffer *out, u64 word);
/* Appends "4K", "2M" or, for 0, "N/A". */
void pl_put_page_size(struct pl_buffer *out, u64 size);

#endif
