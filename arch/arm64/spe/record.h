/* SPDX-License-Identifier: GPL-2.0-only */
/* SPE records: all that the core noted about one sampled operation. */
#ifndef PL_ARCH_ARM64_SPE_RECORD_H
#define PL_ARCH_ARM64_SPE_RECORD_H

#include "arch/arm64/spe/packet.h"

/* The architecture's limit. */
#define PL_SPE_RECORD_MAX	2048
/* How many bytes pl_spe_find_boundary() wants to see. */
#define PL_SPE_BOUNDARY_WINDOW	((size_t)4 * PL_SPE_RECORD_MAX)

#define PL_SPE_HAS_ADDRESS(index)	(1U << (index))
#define PL_SPE_HAS_COUNTER(index)	(1U << (PL_SPE_NR_ADDRESSES + (index)))

enum {
	PL_SPE_HAS_PC		= 1 << PL_SPE_PC,
	PL_SPE_HAS_TIMESTAMP	= 1 << 8,
	PL_SPE_HAS_CONTEXT	= 1 << 9,
	PL_SPE_HAS_OPERATION	= 1 << 10,
	PL_SPE_HAS_EVENTS	= 1 << 11,
	PL_SPE_HAS_SOURCE	= 1 << 12,
	PL_SPE_HAS_UNKNOWN	= 1 << 13,	/* an address or counter of another index */
};

/* What it does not have is zero. Every record has a PC. */
struct pl_spe_record {
	u64 addresses[PL_SPE_NR_ADDRESSES];	/* payloads: see pl_spe_address() */
	u64 timestamp;				/* a reading of the architecture's counter */
	u64 events;
	u64 source;
	u32 context;
	u16 has;
	u16 latencies[PL_SPE_NR_COUNTERS];
	u8 class, operation;
	u16 size;				/* from its first packet to its last */
};

struct pl_spe_decoder {
	const u8 *start, *pos, *end;
	u64 address;		/* of ->start in the trace, for alignment packets */
	bool in_step;		/* ->pos is known to lie between records */
	u64 nr_damaged;		/* records that were incomplete or held a bad packet */
};

static inline struct pl_spe_decoder pl_spe_decoder_over(const u8 *data, size_t size, u64 address,
							bool in_step)
{
	return (struct pl_spe_decoder){
		.start = data, .pos = data, .end = data + size, .address = address,
		.in_step = in_step,
	};
}

/* The next whole record, which ends at ->pos; false at the end. */
bool pl_spe_decode(struct pl_spe_decoder *decoder, struct pl_spe_record *record);

/*
 * A place between two records in bytes from the middle of a buffer, where it
 * can be split for decoding in parallel.
 */
size_t pl_spe_find_boundary(const u8 *data, size_t size, u64 address);

/* The address as software knows it: without attributes or tag, and sign-extended. */
static inline u64 pl_spe_address(const struct pl_spe_record *record, enum pl_spe_address index)
{
	u64 payload = record->addresses[index];
	unsigned int level = pl_spe_address_level(payload);
	bool in_kernel;

	if (index == PL_SPE_VIRTUAL)
		in_kernel = (payload >> 52 & 15) == 15;
	else
		in_kernel = index != PL_SPE_PHYSICAL && pl_spe_address_nonsecure(payload) &&
			    (level == 1 || level == 2);
	return pl_spe_address_bits(payload) | (in_kernel ? 0xffULL << 56 : 0);
}

static inline bool pl_spe_is_memory(const struct pl_spe_record *record)
{
	return record->class == PL_SPE_CLASS_MEMORY;
}

static inline bool pl_spe_is_load(const struct pl_spe_record *record)
{
	return pl_spe_is_memory(record) && !(record->operation & PL_SPE_MEMORY_STORE);
}

static inline bool pl_spe_is_branch(const struct pl_spe_record *record)
{
	return record->class == PL_SPE_CLASS_BRANCH;
}

#endif
