// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/script/data-source.h"

/* The parts of union perf_mem_data_src. Bit 0 of most says "not available". */
#define PART(source, shift, width) ((u32)((source) >> (shift)) & ((1U << (width)) - 1))
#define OPERATION(source)	PART(source, 0, 5)
#define LEVELS(source)		PART(source, 5, 14)
#define SNOOP(source)		(PART(source, 19, 5) | PART(source, 38, 2) << 5)
#define LOCK(source)		PART(source, 24, 2)
#define TLB(source)		PART(source, 26, 7)
#define LEVEL_NUMBER(source)	PART(source, 33, 4)
#define REMOTE(source)		PART(source, 37, 1)
#define BLOCKED(source)		PART(source, 40, 3)
#define HOPS(source)		PART(source, 43, 3)

#define NOT_AVAILABLE	1
#define HIT		2
#define MISS		4
#define NO_LEVEL_NUMBER	15

/* @names has one for each bit of @bits. */
static void put_alternatives(struct pl_buffer *out, u32 bits, const char *const *names)
{
	if (!bits)
		pl_puts(out, "N/A");
	for (; bits; bits &= bits - 1) {
		pl_puts(out, names[__builtin_ctz(bits)]);
		pl_puts(out, bits & (bits - 1) ? " or " : "");
	}
}

static void put_level(struct pl_buffer *out, u64 source)
{
	static const char *const by_bit[] = {
		"L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)", "Remote RAM (2 hops)",
		"Remote Cache (1 hop)", "Remote Cache (2 hops)", "I/O", "Uncached",
	};
	static const char *const by_number[NO_LEVEL_NUMBER] = {
		NULL, "L1", "L2", "L3", "L4", "L2 MHB", "Memory-side Cache", NULL, "Uncached", "CXL",
		"I/O", "Any cache", "LFB/MAB", "RAM", "PMEM",
	};
	static const char *const distances[8] = {
		NULL, "core, same node ", "node, same socket ", "socket, same board ", "board ",
	};
	u32 levels = LEVELS(source), number = LEVEL_NUMBER(source);

	if (number && number != NO_LEVEL_NUMBER) {
		pl_puts(out, REMOTE(source) ? "Remote " : "");
		pl_puts(out, distances[HOPS(source)] ?: "");
		if (by_number[number])
			pl_puts(out, by_number[number]);
		else
			pl_printf(out, "Unknown level %u", number);
	} else {
		put_alternatives(out, levels >> 3, by_bit);
		if (!(levels >> 3))
			return;
	}
	pl_puts(out, levels & HIT ? " hit" : levels & MISS ? " miss" : " ");
}

void pl_put_data_source(struct pl_buffer *out, u64 source)
{
	static const char *const operations[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC" };
	static const char *const snoops[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer" };
	static const char *const tlbs[] = { "N/A", NULL, NULL, "L1", "L2", "Walker", "Fault" };
	static const char *const locks[] = { "No", "N/A", "Yes", "N/A" };
	static const char *const blocks[] = { " N/A", " Data", " Addr", " Data Addr" };
	u32 operation = OPERATION(source), tlb = TLB(source), blocked = BLOCKED(source);

	pl_puts(out, "|OP ");
	pl_puts(out, operation ? operations[__builtin_ctz(operation)] : "No");
	pl_puts(out, "|LVL ");
	put_level(out, source);
	pl_puts(out, "|SNP ");
	put_alternatives(out, SNOOP(source), snoops);
	pl_puts(out, "|TLB ");
	put_alternatives(out, tlb & ~(HIT | MISS), tlbs);
	pl_puts(out, tlb & HIT ? " hit" : "");
	pl_puts(out, tlb & MISS ? " miss" : "");
	pl_puts(out, "|LCK ");
	pl_puts(out, locks[LOCK(source)]);
	pl_puts(out, "|BLK ");
	pl_puts(out, blocks[blocked & NOT_AVAILABLE ? 0 : blocked >> 1]);
}
