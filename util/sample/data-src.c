// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/sample/data-src.h"
#include "util/sample/describe.h"

#define LEVEL_FLAGS	(PL_MEM_LVL_NA | PL_MEM_LVL_HIT | PL_MEM_LVL_MISS)

/* Names the bits of @word that @mask has. @names has one for each bit of @mask, lowest first. */
static void put_alternatives(struct pl_buffer *out, u64 word, u64 mask, const char *const *names)
{
	const char *gap = "";

	for (; mask; mask &= mask - 1, names++) {
		if (!(word & mask & -mask))
			continue;
		pl_puts(out, gap);
		pl_puts(out, *names);
		gap = " or ";
	}
	if (!*gap)
		pl_puts(out, "N/A");
}

static bool has_level_number(u64 word)
{
	return pl_mem_level(word) && pl_mem_level(word) != PL_LEVEL_NA;
}

u64 pl_mem_level_bits(u64 word)
{
	if (has_level_number(word))
		return word & (PL_MEM_LVL_BITS | PL_MEM_LEVEL(15) | PL_MEM_REMOTE | PL_MEM_HOPS(7));
	return word & PL_MEM_LVL_BITS;
}

static void put_numbered_level(struct pl_buffer *out, u64 word)
{
	static const char *const levels[PL_LEVEL_NA] = {
		[PL_LEVEL_L1]		= "L1",
		[PL_LEVEL_L2]		= "L2",
		[PL_LEVEL_L3]		= "L3",
		[PL_LEVEL_L4]		= "L4",
		[PL_LEVEL_L2_BUFFER]	= "L2 MHB",
		[PL_LEVEL_MEMORY_CACHE]	= "Memory-side Cache",
		[PL_LEVEL_UNCACHED]	= "Uncached",
		[PL_LEVEL_CXL]		= "CXL",
		[PL_LEVEL_IO]		= "I/O",
		[PL_LEVEL_ANY_CACHE]	= "Any cache",
		[PL_LEVEL_LFB]		= "LFB/MAB",
		[PL_LEVEL_RAM]		= "RAM",
		[PL_LEVEL_PMEM]		= "PMEM",
	};
	static const char *const distances[8] = {
		[1] = "core, same node ",
		[2] = "node, same socket ",
		[3] = "socket, same board ",
		[4] = "board ",
	};
	enum pl_mem_level level = pl_mem_level(word);

	pl_puts(out, word & PL_MEM_REMOTE ? "Remote " : "");
	pl_puts(out, distances[pl_mem_hops(word)] ?: "");
	if (levels[level])
		pl_puts(out, levels[level]);
	else
		pl_printf(out, "Unknown level %u", level);
}

void pl_put_mem_level(struct pl_buffer *out, u64 word)
{
	static const char *const levels[] = {
		"L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)", "Remote RAM (2 hops)",
		"Remote Cache (1 hop)", "Remote Cache (2 hops)", "I/O", "Uncached",
	};
	const u64 places = PL_MEM_LVL_BITS & ~LEVEL_FLAGS;

	if (has_level_number(word)) {
		put_numbered_level(out, word);
	} else {
		put_alternatives(out, word, places, levels);
		if (!(word & places))
			return;
	}
	if (word & PL_MEM_LVL_HIT)
		pl_puts(out, " hit");
	else
		pl_puts(out, word & PL_MEM_LVL_MISS ? " miss" : " ");
}

void pl_put_mem_operation(struct pl_buffer *out, u64 word)
{
	static const char *const operations[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC" };

	pl_puts(out, word & PL_MEM_OP_BITS ? operations[__builtin_ctzll(word)] : "No");
}

void pl_put_mem_snoop(struct pl_buffer *out, u64 word)
{
	static const char *const snoops[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer" };

	put_alternatives(out, word, PL_MEM_SNOOP_BITS, snoops);
}

void pl_put_mem_tlb(struct pl_buffer *out, u64 word)
{
	static const char *const tlbs[] = { "N/A", "L1", "L2", "Walker", "Fault" };

	put_alternatives(out, word, PL_MEM_TLB_BITS & ~(PL_MEM_TLB_HIT | PL_MEM_TLB_MISS), tlbs);
	pl_puts(out, word & PL_MEM_TLB_HIT ? " hit" : "");
	pl_puts(out, word & PL_MEM_TLB_MISS ? " miss" : "");
}

void pl_put_mem_lock(struct pl_buffer *out, u64 word)
{
	if (word & PL_MEM_LOCK_NA)
		pl_puts(out, "N/A");
	else
		pl_puts(out, word & PL_MEM_LOCKED ? "Yes" : "No");
}

void pl_put_mem_block(struct pl_buffer *out, u64 word)
{
	if (!(word & PL_MEM_BLOCK_BITS) || (word & PL_MEM_BLOCK_NA)) {
		pl_puts(out, " N/A");
		return;
	}
	pl_puts(out, word & PL_MEM_BLOCK_DATA ? " Data" : "");
	pl_puts(out, word & PL_MEM_BLOCK_ADDRESS ? " Addr" : "");
}

void pl_put_page_size(struct pl_buffer *out, u64 size)
{
	if (size)
		pl_put_size(out, size);
	else
		pl_puts(out, "N/A");
}
