/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The frames that a resolver met last, by address. Only this folder uses it.
 *
 * A lookup takes a few instructions and, as often as not, one miss in the CPU's caches. Many
 * processes must not mean many misses, so the cache is not keyed by process where that can be
 * helped. An address first falls into a *window*, a range in which several processes see the same
 * code. For a process without JIT code, a window is a mapping, and the key is the offset in its
 * file. For any other, one window covers everything, and forks that changed nothing share it.
 */
#ifndef PL_PROFILE_FRAME_CACHE_H
#define PL_PROFILE_FRAME_CACHE_H

#include "util/profile/resolver.h"

#define PL_CACHE_SLOT_BITS	15
/* An entry for a function serves this many bits' worth of neighbouring addresses, at most. */
#define PL_CACHE_GRAIN_BITS	6
/* An entry's duration counts in units of this many bits of time, so that it fits 32 bits. */
#define PL_CACHE_TIME_BITS	12

/* The flags that only the cache sees, beside those of a link. */
enum {
	/* As a return address, it follows a call that was its function's last instruction. */
	PL_CACHED_PAST_CALL	= 1 << 6,
	/* The frame is not shared, so it is kept under its process's own key. */
	PL_CACHED_ELSEWHERE	= 1 << 7,
};

struct pl_window_of_code {
	u64 start, size;
	u64 bias;	/* what to take from an address to get its key */
	u32 key;
	bool is_file;
};

/* Where the addresses of one part of a chain lie. */
struct pl_space {
	const struct pl_process *process;
	struct pl_window_of_code window;	/* of the last address */
	u64 time;
	u32 own_key;	/* stands for the process, the cpumode and ->expand */
	u8 cpumode;
	bool expand;
	bool by_file;	/* each mapping is a window */
	u8 grain;	/* the low bits that no instruction's address has */
};

/* It holds for @size addresses, and for @duration from the time @from. */
struct pl_cached_frame {
	u64 start, from;
	u32 duration, key, id;
	u8 size, status, flags;
};

struct pl_cached_frames {
	struct pl_cached_frame functions[1 << PL_CACHE_SLOT_BITS];
	struct pl_cached_frame addresses[1 << PL_CACHE_SLOT_BITS];
};

/* Returns NULL without memory. */
struct pl_frame_cache *pl_frame_cache_new(void);
void pl_frame_cache_free(struct pl_frame_cache *cache);
const struct pl_cached_frames *pl_frame_cache_entries(const struct pl_frame_cache *cache);

/* For the sample at hand. With @expand, inlined functions are frames of their own. */
struct pl_space pl_space_of(const struct pl_resolver *resolver, u8 cpumode, bool expand);

/* Neighbours in the code stay neighbours here, and so share the CPU's cache lines. */
static inline size_t pl_cache_slot(u32 key, u64 address)
{
	return (address + (address >> PL_CACHE_SLOT_BITS) * 0x9e37 + key * 0x4f1bULL) &
	       (BIT_ULL(PL_CACHE_SLOT_BITS) - 1);
}

static inline bool pl_cached_holds(const struct pl_cached_frame *cached, u32 key, u64 address,
				   u64 time)
{
	return address - cached->start < cached->size && cached->key == key &&
	       (time - cached->from) >> PL_CACHE_TIME_BITS < cached->duration;
}

/* @ip must lie in the space's window. Returns NULL if the cache does not know it. */
static __always_inline const struct pl_cached_frame *
pl_recall_frame(const struct pl_cached_frames *entries, bool by_function,
		const struct pl_space *space, u64 ip)
{
	u64 address = ip - space->window.bias;
	const struct pl_cached_frame *cached;
	u32 key = space->window.key;

	cached = &entries->functions[pl_cache_slot(key, address >> PL_CACHE_GRAIN_BITS)];
	if (by_function && pl_cached_holds(cached, key, address, space->time))
		return cached;
	cached = &entries->addresses[pl_cache_slot(key, address >> space->grain)];
	if (unlikely(!pl_cached_holds(cached, key, address, space->time)))
		return NULL;
	if (likely(!(cached->flags & PL_CACHED_ELSEWHERE)))
		return cached;
	cached = &entries->addresses[pl_cache_slot(space->own_key, ip >> space->grain)];
	return pl_cached_holds(cached, space->own_key, ip, space->time) ? cached : NULL;
}

/* Finds the frame at @ip, in the cache or else for it. It may move the space's window. */
int pl_find_frame(struct pl_resolver *resolver, struct pl_space *space, u64 ip,
		  struct pl_link *link, struct pl_diag *diag);
/* The same for a return address, which may lie just past the function that made the call. */
int pl_find_caller(struct pl_resolver *resolver, struct pl_space *space, u64 ip,
		   struct pl_link *link, struct pl_diag *diag);
/* Sets the resolver's ->leaf. */
int pl_find_leaf(struct pl_resolver *resolver, struct pl_diag *diag);
/* Starts to fetch the entries that @sample will need first. */
void pl_frame_cache_expect(const struct pl_resolver *resolver, const struct pl_sample *sample,
			   bool with_chain);

#endif
