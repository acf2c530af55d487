/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The frames that a resolver met last, by address. A lookup is a few instructions and, as
 * often as not, a miss in the CPU's caches; the layout is for that. Private to this folder.
 */
#ifndef PL_PROFILE_FRAME_CACHE_H
#define PL_PROFILE_FRAME_CACHE_H

#include "util/profile/resolver.h"

#define PL_ADDRESS_SLOT_BITS	15
#define PL_FUNCTION_SLOT_BITS	15
#define PL_FUNCTION_GRAIN_BITS	6

/* Where the addresses of a part of a chain lie. */
struct pl_space {
	const struct pl_process *process;
	u8 cpumode;
	bool expand;
	u8 grain;	/* the low bits that no instruction's address has */
	u32 key;	/* the first three in one */
};

/* It holds for @size addresses, and for @duration from the time @from. */
struct pl_recent_frame {
	u64 start;
	u32 size, space;
	u64 from, duration;
	struct pl_link link;
};

struct pl_frame_cache {
	struct pl_recent_frame functions[1 << PL_FUNCTION_SLOT_BITS];
	struct pl_recent_frame addresses[1 << PL_ADDRESS_SLOT_BITS];
};

static inline struct pl_space pl_space_of(const struct pl_resolver *resolver, u8 cpumode,
					  bool expand)
{
	struct pl_space space = {
		.cpumode = cpumode, .expand = expand, .grain = resolver->is_arm64 ? 2 : 0,
	};

	if (cpumode == PERF_RECORD_MISC_KERNEL)
		space.process = &resolver->session->timeline.kernel;
	else if (cpumode == PERF_RECORD_MISC_USER)
		space.process = resolver->process;
	space.key = (space.process ? space.process->index + 1 : 0) << 4 | cpumode << 1 | expand;
	return space;
}

/* Neighbours in the code stay neighbours here, and so share the CPU's cache lines. */
static inline size_t pl_frame_slot(const struct pl_space *space, u64 key, unsigned int bits)
{
	return (key + (key >> bits) * 0x9e37 + space->key * 0x4f1b) & (BIT_ULL(bits) - 1);
}

static inline struct pl_recent_frame *pl_address_slot(struct pl_frame_cache *cache,
						      const struct pl_space *space, u64 ip)
{
	return &cache->addresses[pl_frame_slot(space, ip >> space->grain, PL_ADDRESS_SLOT_BITS)];
}

static inline struct pl_recent_frame *pl_function_slot(struct pl_frame_cache *cache,
						       const struct pl_space *space, u64 ip)
{
	return &cache->functions[pl_frame_slot(space, ip >> PL_FUNCTION_GRAIN_BITS,
					       PL_FUNCTION_SLOT_BITS)];
}

static inline bool pl_recent_holds(const struct pl_recent_frame *recent,
				   const struct pl_space *space, u64 ip, u64 time)
{
	return ip - recent->start < recent->size && recent->space == space->key &&
	       time - recent->from < recent->duration;
}

/* NULL if the cache does not know. */
static inline const struct pl_link *pl_recall_frame(struct pl_frame_cache *cache, bool by_function,
						    const struct pl_space *space, u64 ip, u64 time)
{
	const struct pl_recent_frame *recent = pl_function_slot(cache, space, ip);

	if (by_function && pl_recent_holds(recent, space, ip, time))
		return &recent->link;
	recent = pl_address_slot(cache, space, ip);
	return likely(pl_recent_holds(recent, space, ip, time)) ? &recent->link : NULL;
}

static inline struct pl_link pl_link_to(const struct pl_frame *frame)
{
	return (struct pl_link){ frame, frame->id, frame->status, frame->symbol };
}

/* NULL without memory. */
struct pl_frame_cache *pl_frame_cache_new(void);
void pl_frame_cache_free(struct pl_frame_cache *cache);

/* The frame at @ip for the sample at hand, from the cache or else into it. */
int pl_find_frame(struct pl_resolver *resolver, const struct pl_space *space, u64 ip,
		  struct pl_link *link, struct pl_diag *diag);

#endif
