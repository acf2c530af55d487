// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>

#include "util/profile/frame-cache.h"

#define HUGE_PAGE_SIZE	(2UL << 20)
#define CACHE_SIZE	roundup(sizeof(struct pl_frame_cache), HUGE_PAGE_SIZE)
/* The callers further out are mostly those of the sample before, and so at hand. */
#define EXPECTED_WORDS	5

struct pl_frame_cache *pl_frame_cache_new(void)
{
	struct pl_frame_cache *cache = mmap(NULL, CACHE_SIZE, PROT_READ | PROT_WRITE,
					    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (cache == MAP_FAILED)
		return NULL;
	/* On small pages, most lookups would miss in the TLB too. */
	madvise(cache, CACHE_SIZE, MADV_HUGEPAGE);
	return cache;
}

void pl_frame_cache_free(struct pl_frame_cache *cache)
{
	if (cache)
		munmap(cache, CACHE_SIZE);
}

static int look_up(struct pl_resolver *resolver, const struct pl_space *space, u64 ip,
		   struct pl_link *link, struct pl_diag *diag)
{
	struct pl_recent_frame recent = { ip, 1, space->key };
	const struct pl_frame *frame;
	struct pl_place place;
	int err, whole = 0;
	u64 shown = ip;

	pl_timeline_find(&resolver->session->timeline, space->process, ip,
			 resolver->sampled->moment, &place);
	if (resolver->by_function && (place.function || !space->expand))
		whole = pl_frames_widen(resolver->namer.frames, &shown, &place);
	if (whole < 0)
		return whole;
	err = pl_frame_get(&resolver->namer, space->process, shown, space->cpumode, &place,
			   space->expand, &frame, diag);
	if (err)
		return err;
	*link = pl_link_to(frame);
	recent.from = place.span.from;
	recent.duration = max(place.span.until, place.span.from) - place.span.from;
	recent.link = *link;
	*pl_address_slot(resolver->cache, space, ip) = recent;
	if (whole) {
		recent.start = place.span.start;
		recent.size = min(place.span.end - place.span.start, UINT32_MAX);
		*pl_function_slot(resolver->cache, space, ip) = recent;
	}
	return 0;
}

int pl_find_frame(struct pl_resolver *resolver, const struct pl_space *space, u64 ip,
		  struct pl_link *link, struct pl_diag *diag)
{
	const struct pl_link *known = pl_recall_frame(resolver->cache, resolver->by_function, space,
						      ip, resolver->sampled->moment.time);

	if (unlikely(!known))
		return look_up(resolver, space, ip, link, diag);
	*link = *known;
	return 0;
}

void pl_resolver_expect(struct pl_resolver *resolver, const struct pl_sampled *sampled,
			bool with_chain)
{
	/* A guess: it is of the process of the sample at hand. */
	struct pl_space space = pl_space_of(resolver, sampled->cpumode, false);
	const struct pl_words *chain = &sampled->sample->callchain;
	u32 end = with_chain ? min(chain->nr, EXPECTED_WORDS) : 0;
	u64 ip = sampled->sample->ip;

	/* A chain starts with its context and the sample's own address. */
	for (u32 next = 2; ; ip = pl_word(chain, next++)) {
		const struct pl_recent_frame *recent =
			resolver->by_function ? pl_function_slot(resolver->cache, &space, ip) :
						pl_address_slot(resolver->cache, &space, ip);

		__builtin_prefetch(recent);
		__builtin_prefetch(&recent->link.id);
		if (next >= end)
			return;
	}
}
