/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The packets of the Arm Statistical Profiling Extension: a header of one or
 * two bytes, then a payload that is little-endian in every recording.
 */
#ifndef PL_ARCH_ARM64_SPE_PACKET_H
#define PL_ARCH_ARM64_SPE_PACKET_H

#include "util/base/endian.h"

#ifndef __always_inline
#define __always_inline inline __attribute__((__always_inline__))
#endif

/* The longest packet, and the most padding that counts as one. */
#define PL_SPE_PACKET_MAX 16

enum pl_spe_kind {
	PL_SPE_BAD,		/* one byte that starts no packet, or one that is cut short */
	PL_SPE_PAD,
	PL_SPE_END,
	PL_SPE_TIMESTAMP,
	PL_SPE_ADDRESS,
	PL_SPE_COUNTER,
	PL_SPE_CONTEXT,
	PL_SPE_OPERATION,
	PL_SPE_EVENTS,
	PL_SPE_SOURCE,
};

/* The index of an address packet. */
enum pl_spe_address {
	PL_SPE_PC,
	PL_SPE_TARGET,
	PL_SPE_VIRTUAL,
	PL_SPE_PHYSICAL,
	PL_SPE_PREVIOUS_TARGET,
	PL_SPE_NR_ADDRESSES,
};

/* The index of a counter packet: latencies, in cycles. */
enum pl_spe_counter {
	PL_SPE_TOTAL,
	PL_SPE_ISSUE,
	PL_SPE_TRANSLATION,
	PL_SPE_NR_COUNTERS,
};

/* The index of an operation packet. */
enum pl_spe_class {
	PL_SPE_CLASS_OTHER,
	PL_SPE_CLASS_MEMORY,
	PL_SPE_CLASS_BRANCH,
};

/* Bits of an operation's payload, by class. */
enum {
	PL_SPE_MEMORY_STORE		= 1 << 0,
	PL_SPE_BRANCH_CONDITIONAL	= 1 << 0,
	PL_SPE_BRANCH_INDIRECT		= 1 << 1,
	PL_SPE_BRANCH_LINK_MASK		= 3 << 3,
	PL_SPE_BRANCH_CALL		= 1 << 3,
	PL_SPE_BRANCH_RETURN		= 2 << 3,
	PL_SPE_BRANCH_JUMP		= 3 << 3,
};

enum {
	PL_SPE_EV_L1D_ACCESS	= 1 << 2,
	PL_SPE_EV_L1D_REFILL	= 1 << 3,
	PL_SPE_EV_TLB_ACCESS	= 1 << 4,
	PL_SPE_EV_TLB_REFILL	= 1 << 5,
	PL_SPE_EV_NOT_TAKEN	= 1 << 6,
	PL_SPE_EV_MISPREDICTED	= 1 << 7,
	PL_SPE_EV_LLC_ACCESS	= 1 << 8,
	PL_SPE_EV_LLC_REFILL	= 1 << 9,
	PL_SPE_EV_REMOTE	= 1 << 10,
	PL_SPE_EV_TRANSACTION	= 1 << 16,
	PL_SPE_EV_L2D_ACCESS	= 1 << 19,
	PL_SPE_EV_L2D_MISS	= 1 << 20,
	PL_SPE_EV_MODIFIED	= 1 << 21,
	PL_SPE_EV_FETCHING	= 1 << 22,	/* an earlier miss was already bringing the line */
	PL_SPE_EV_SNOOPED	= 1 << 23,
};

struct pl_spe_packet {
	enum pl_spe_kind kind;
	unsigned int index;
	unsigned int size;
	u64 payload;
};

/* An address payload is 56 bits of address below a byte of attributes, or a data address's tag. */
static inline u64 pl_spe_address_bits(u64 payload)
{
	return payload & (BIT_ULL(56) - 1);
}

static inline unsigned int pl_spe_address_tag(u64 payload)
{
	return payload >> 56;
}

static inline unsigned int pl_spe_address_level(u64 payload)
{
	return payload >> 61 & 3;
}

static inline bool pl_spe_address_nonsecure(u64 payload)
{
	return payload >> 63;
}

static __always_inline struct pl_spe_packet
__pl_spe_packet(const u8 *at, size_t left, enum pl_spe_kind kind, unsigned int index,
		unsigned int header_size, unsigned int payload_size)
{
	if (unlikely(left < header_size + payload_size))
		return (struct pl_spe_packet){ .kind = PL_SPE_BAD, .size = 1 };
	return (struct pl_spe_packet){
		.kind = kind,
		.index = index,
		.size = header_size + payload_size,
		.payload = pl_load(at + header_size, payload_size, PL_HOST_BIG_ENDIAN),
	};
}

/*
 * The packet at @at, with @left bytes to go in its buffer, at least one. An
 * alignment packet reaches to a multiple of @address, the place of @at.
 */
static __always_inline struct pl_spe_packet pl_spe_packet_at(const u8 *at, size_t left, u64 address)
{
	unsigned int header = at[0], width = 1 << (header >> 4 & 3), alignment, index;

	switch (header) {
	case 0x00:
		return (struct pl_spe_packet){ .kind = PL_SPE_PAD, .size = 1 };
	case 0x01:
		return (struct pl_spe_packet){ .kind = PL_SPE_END, .size = 1 };
	case 0x71:
		return __pl_spe_packet(at, left, PL_SPE_TIMESTAMP, 0, 1, 8);
	case 0xb0 ... 0xb7:
		return __pl_spe_packet(at, left, PL_SPE_ADDRESS, header & 7, 1, 8);
	case 0x98 ... 0x9f:
		return __pl_spe_packet(at, left, PL_SPE_COUNTER, header & 7, 1, 2);
	case 0x64 ... 0x67:
		return __pl_spe_packet(at, left, PL_SPE_CONTEXT, header & 3, 1, 4);
	case 0x48 ... 0x4b:
		return __pl_spe_packet(at, left, PL_SPE_OPERATION, header & 3, 1, 1);
	case 0x42: case 0x52: case 0x62: case 0x72:
		return __pl_spe_packet(at, left, PL_SPE_EVENTS, 0, 1, width);
	case 0x43: case 0x53: case 0x63: case 0x73:
		return __pl_spe_packet(at, left, PL_SPE_SOURCE, 0, 1, width);
	case 0x20 ... 0x23:
		if (left < 2)
			break;
		alignment = 2 << (header & 3);
		index = (header & 3) << 3 | (at[1] & 7);
		if ((at[1] & 0xf8) == 0xb0)
			return __pl_spe_packet(at, left, PL_SPE_ADDRESS, index, 2, 8);
		if ((at[1] & 0xf8) == 0x98)
			return __pl_spe_packet(at, left, PL_SPE_COUNTER, index, 2, 2);
		if (!at[1] && left >= alignment)
			return (struct pl_spe_packet){
				.kind = PL_SPE_PAD, .size = alignment - (address & (alignment - 1)),
			};
		break;
	default:
		break;
	}
	return (struct pl_spe_packet){ .kind = PL_SPE_BAD, .size = 1 };
}

#endif
