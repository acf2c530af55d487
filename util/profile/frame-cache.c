// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>

#include "util/base/hash.h"
#include "util/profile/frame-cache.h"
#include "util/profile/internal.h"

#define NR_WINDOWS	1024
#define EVICTED_BITS	13
#define GRAIN_SIZE	BIT_ULL(PL_CACHE_GRAIN_BITS)
/* An entry starts at most this long before the sample that made it, so that it lasts past that. */
#define MAX_AGE		((u64)INT32_MAX << PL_CACHE_TIME_BITS)
/* The callers further out are mostly those of the sample before, and so are at hand. */
#define EXPECTED_WORDS	5

/* A key has the number of a process or a file in its high bits. */
enum { KEY_EXPAND = 1, KEY_CPUMODE_SHIFT = 1, KEY_FILE = 1 << 4, KEY_SHARED = 1 << 5 };
#define KEY_MODEL		(1 << 6)	/* only move_neighbour() may use this entry */
#define KEY_NUMBER_SHIFT	7
#define KEY_MODE_MASK		(KEY_FILE - 1)

struct recent_window {
	u32 own_key;	/* of its space; it is never 0 in use */
	struct pl_window_of_code window;
	u64 from, until;
};

struct known_file {
	struct file_key {
		const struct pl_object *object;
		const struct pl_dso *dso;
	} key;
};

struct pl_frame_cache {
	struct pl_cached_frames *entries;
	struct pl_table files;
	struct pl_window_of_code last_window;	/* of a sample's own address in user code */
	struct recent_window windows[NR_WINDOWS];
	u32 latest;				/* the one of them that was last moved to */
	/* Two busy addresses that share a slot would otherwise be looked up anew at each turn. */
	struct pl_cached_frame evicted[1 << EVICTED_BITS];
};

struct pl_frame_cache *pl_frame_cache_new(void)
{
	struct pl_frame_cache *cache = calloc(1, sizeof(*cache));

	if (!cache)
		return NULL;
	cache->files = PL_TABLE(struct known_file, key);
	cache->entries = mmap(NULL, sizeof(*cache->entries), PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (cache->entries == MAP_FAILED) {
		free(cache);
		return NULL;
	}
	/* On small pages, most lookups would miss in the TLB too. */
	madvise(cache->entries, sizeof(*cache->entries), MADV_HUGEPAGE);
	return cache;
}

void pl_frame_cache_free(struct pl_frame_cache *cache)
{
	if (!cache)
		return;
	munmap(cache->entries, sizeof(*cache->entries));
	pl_table_free(&cache->files);
	free(cache);
}

const struct pl_cached_frames *pl_frame_cache_entries(const struct pl_frame_cache *cache)
{
	return cache->entries;
}

static u32 key_of(u32 number, u32 flags)
{
	return (number + 1) << KEY_NUMBER_SHIFT | flags;
}

static unsigned int grain_of(const struct pl_resolver *resolver)
{
	return resolver->is_arm64 ? 2 : 0;
}

static bool is_current(const struct recent_window *recent, const struct pl_space *space)
{
	return recent->own_key == space->own_key && space->time >= recent->from &&
	       space->time < recent->until;
}

struct pl_space pl_space_of(const struct pl_resolver *resolver, u8 cpumode, bool expand)
{
	u32 mode = cpumode << KEY_CPUMODE_SHIFT | (expand ? KEY_EXPAND : 0);
	struct pl_space space = {
		.window = { .size = PERF_CONTEXT_MAX },
		.time = resolver->sampled->moment.time,
		.own_key = mode,
		.cpumode = cpumode,
		.expand = expand,
		.grain = grain_of(resolver),
	};
	const struct recent_window *latest = &resolver->cache->windows[resolver->cache->latest];
	const struct pl_process *process = resolver->process;
	unsigned int sharing = resolver->namer.sharing;

	if (cpumode == PERF_RECORD_MISC_KERNEL)
		space.process = &resolver->session->timeline.kernel;
	else if (cpumode == PERF_RECORD_MISC_USER)
		space.process = process;
	if (space.process)
		space.own_key = key_of(space.process->index, mode);
	space.window.key = space.own_key;
	if (!process || space.process != process || !(sharing & PL_SHARE_PROCESSES) ||
	    (process->has_map && !(sharing & PL_SHARE_MAPS)))
		return space;
	space.window.key = key_of(resolver->shared_space, KEY_SHARED | mode);
	space.by_file = !process->dump && !process->has_map;
	if (!space.by_file)
		return space;
	/* The first address that lies outside this window will choose its mapping instead. */
	if (is_current(latest, &space))
		space.window = latest->window;
	else
		space.window.size = 0;
	return space;
}

static int find_window(struct pl_resolver *resolver, const struct pl_space *space, u64 ip,
		       struct recent_window *recent)
{
	struct pl_table *files = &resolver->cache->files;
	struct pl_span span = PL_WHOLE_SPAN;
	struct pl_frame frame = {
		.ip = ip,
		.mapping = pl_process_mapping(space->process, ip, resolver->sampled->moment, &span),
		.cpumode = space->cpumode,
	};
	struct known_file *file;

	*recent = (struct recent_window){ .from = span.from, .until = span.until };
	recent->window.start = span.start;
	recent->window.size = pl_sub_saturating(min(span.end, PERF_CONTEXT_MAX), span.start);
	recent->window.key = space->own_key;
	if (frame.mapping && frame.mapping->kind != PL_MAPPING_ANON) {
		if (pl_find_object(&resolver->namer, space->process, &frame))
			return -ENOMEM;
		file = pl_table_add(files, &(struct file_key){ frame.object, frame.dso });
		if (!file)
			return -ENOMEM;
		recent->window.is_file = true;
		recent->window.bias = ip - frame.place;
		recent->window.key = key_of(pl_table_number(files, file),
					    KEY_FILE | (space->own_key & KEY_MODE_MASK));
	}
	recent->own_key = space->own_key;
	return 0;
}

static int move_window(struct pl_resolver *resolver, struct pl_space *space, u64 ip)
{
	u64 hash = pl_hash_word(space->own_key, ip >> 21 << 32);
	struct recent_window *recent = &resolver->cache->windows[(hash >> 40) % NR_WINDOWS];

	if (!is_current(recent, space) || ip - recent->window.start >= recent->window.size) {
		if (find_window(resolver, space, ip, recent))
			return -ENOMEM;
	}
	resolver->cache->latest = recent - resolver->cache->windows;
	space->window = recent->window;
	return 0;
}

/* What the timeline and the symbols say of an address. */
struct lookup {
	u64 ip;
	struct pl_place place;
	struct pl_extent_of_code extent;
	bool has_extent;
};

static int look_at(struct pl_resolver *resolver, const struct pl_space *space, u64 ip,
		   struct lookup *lookup)
{
	int ret = 0;

	lookup->ip = ip;
	pl_timeline_find(&resolver->session->timeline, space->process, ip,
			 resolver->sampled->moment, &lookup->place);
	if (space->cpumode == PERF_RECORD_MISC_USER)
		ret = pl_find_extent(&resolver->namer, space->process, ip, &lookup->place,
				     &lookup->extent);
	lookup->has_extent = ret > 0;
	return min(ret, 0);
}

/*
 * A call that never returns may be the last instruction of its function. Its return address then
 * lies in the next function, or in none. Returns 1 if @lookup is of such an address, else 0 or
 * an error. It narrows the lookup's time to that over which the answer holds.
 */
static int may_follow_call(struct pl_resolver *resolver, const struct pl_space *space,
			   struct lookup *lookup, const struct pl_frame *frame)
{
	struct pl_span *span = &lookup->place.span;
	struct lookup before;
	int err;

	/* Kernel chains also hold interrupted addresses, so only padding is sure to be wrong. */
	if (space->cpumode == PERF_RECORD_MISC_KERNEL)
		return frame->symbol && !frame->offset &&
		       pl_starts_with(frame->symbol->name, "__pfx_");
	if (!lookup->place.mapping || lookup->ip == lookup->place.mapping->start)
		return 0;
	/* A JIT pads its functions, and also forges frames that point at their starts. */
	if (lookup->has_extent &&
	    (lookup->extent.start != lookup->ip || frame->object->kind == PL_OBJECT_JIT))
		return 0;
	err = look_at(resolver, space, lookup->ip - 1, &before);
	if (err)
		return err;
	span->from = max(span->from, before.place.span.from);
	span->until = min(span->until, before.place.span.until);
	return before.has_extent && before.extent.end == lookup->ip;
}

static void set_lifetime(struct pl_cached_frame *cached, const struct pl_space *space,
			 const struct pl_span *span)
{
	u64 from = span->from, until = span->until;

	/* What lies at an offset in a file is the same at all times. */
	if (cached->key & KEY_FILE) {
		from = 0;
		until = UINT64_MAX;
	}
	cached->from = max(from, pl_sub_saturating(space->time, MAX_AGE));
	cached->duration = min(pl_sub_saturating(until, cached->from) >> PL_CACHE_TIME_BITS,
			       UINT32_MAX);
}

static struct pl_cached_frame *evicted_slot(struct pl_frame_cache *cache, u32 key, u64 address)
{
	return &cache->evicted[pl_hash_word(key, address) >> (64 - EVICTED_BITS)];
}

static void store_address(struct pl_frame_cache *cache, const struct pl_space *space,
			  struct pl_cached_frame cached)
{
	size_t slot = pl_cache_slot(cached.key, cached.start >> space->grain);
	struct pl_cached_frame *old = &cache->entries->addresses[slot];

	if (old->size && !(old->flags & PL_CACHED_ELSEWHERE))
		*evicted_slot(cache, old->key, old->start) = *old;
	*old = cached;
}

static bool take_back(struct pl_frame_cache *cache, const struct pl_space *space, u64 ip,
		      struct pl_cached_frame *cached)
{
	u64 address = ip - space->window.bias;

	*cached = *evicted_slot(cache, space->window.key, address);
	if (!pl_cached_holds(cached, space->window.key, address, space->time))
		return false;
	store_address(cache, space, *cached);
	return true;
}

static void remember_address(struct pl_frame_cache *cache, const struct pl_space *space,
			     struct pl_cached_frame cached, const struct pl_span *span)
{
	cached.size = 1;
	set_lifetime(&cached, space, span);
	store_address(cache, space, cached);
}

/* The function's first byte is left out, since as a return address it may mean another one. */
static void remember_function(struct pl_frame_cache *cache, const struct pl_space *space,
			      struct pl_cached_frame cached, const struct lookup *lookup)
{
	const struct pl_span *span = &lookup->place.span;
	size_t slot = pl_cache_slot(cached.key, cached.start >> PL_CACHE_GRAIN_BITS);
	u64 before = min(lookup->ip - max(span->start, lookup->extent.start + 1), GRAIN_SIZE);
	u64 after = min(min(span->end, lookup->extent.sole_end) - lookup->ip, GRAIN_SIZE);

	cached.start -= before;
	cached.size = before + after;
	set_lifetime(&cached, space, span);
	cache->entries->functions[slot] = cached;
}

/* Whether any JIT function has a frame for each of its addresses. */
static bool needs_addresses(const struct pl_resolver *resolver)
{
	unsigned int sharing = resolver->namer.sharing;

	return !(sharing & PL_SHARE_FUNCTION) || (sharing & PL_SHARE_KEEP_LINES);
}

/* Whether move_neighbour() can make the frames of the function's other addresses from @frame. */
static bool is_model(const struct pl_space *space, const struct lookup *lookup,
		     const struct pl_frame *frame)
{
	return frame->function && !frame->expanded && !space->window.is_file &&
	       lookup->ip < lookup->extent.sole_end;
}

static void remember(const struct pl_resolver *resolver, const struct pl_space *space,
		     const struct lookup *lookup, const struct pl_frame *frame,
		     struct pl_cached_frame cached)
{
	bool by_function = resolver->namer.sharing & PL_SHARE_FUNCTION;
	bool is_inside = lookup->has_extent && lookup->ip != lookup->extent.start;
	struct pl_frame_cache *cache = resolver->cache;
	bool is_own = space->window.is_file ? !!frame->ip : !!frame->jit_pid;

	cached.key = space->window.key;
	cached.start = lookup->ip - space->window.bias;
	if (is_own && cached.key != space->own_key) {
		struct pl_cached_frame sign = cached;

		sign.flags = PL_CACHED_ELSEWHERE;
		remember_address(cache, space, sign, &lookup->place.span);
		cached.key = space->own_key;
		cached.start = lookup->ip;
	} else if (is_inside && by_function && !frame->offset) {
		remember_function(cache, space, cached, lookup);
	} else if (is_inside && needs_addresses(resolver) && is_model(space, lookup, frame)) {
		struct pl_cached_frame model = cached;

		model.key |= KEY_MODEL;
		remember_function(cache, space, model, lookup);
	}
	remember_address(cache, space, cached, &lookup->place.span);
}

static bool stands_for_function(const struct pl_resolver *resolver, const struct pl_space *space,
				const struct lookup *lookup)
{
	const struct pl_function *function = lookup->place.function;

	if (!(resolver->namer.sharing & PL_SHARE_FUNCTION) || !lookup->has_extent)
		return false;
	if ((resolver->namer.sharing & PL_SHARE_KEEP_LINES) &&
	    (!function || function->debug_info || function->inlines))
		return false;
	/* Each address may have other inlined functions. */
	if (space->expand && (!function || pl_may_have_inlined(resolver->namer.frames, function)))
		return false;
	return lookup->ip < lookup->extent.sole_end;
}

/*
 * A new address in a JIT function that the cache knows needs neither the timeline nor the dump: its
 * frame is that of a neighbour, moved. Returns 1 with that frame, 0 if there is none, or -ENOMEM.
 */
static int move_neighbour(struct pl_resolver *resolver, const struct pl_space *space, u64 ip,
			  struct pl_cached_frame *cached)
{
	struct pl_cached_frames *entries = resolver->cache->entries;
	const struct pl_frame *moved;
	u32 key = space->window.key, model = key | KEY_MODEL;
	struct pl_frame frame;

	*cached = entries->functions[pl_cache_slot(model, ip >> PL_CACHE_GRAIN_BITS)];
	if (space->window.is_file || !pl_cached_holds(cached, model, ip, space->time))
		return 0;
	frame = *pl_frame_by_id(resolver->namer.frames, cached->id);
	frame.offset += ip - frame.ip;
	frame.place += ip - frame.ip;
	frame.ip = ip;
	moved = pl_frames_add(resolver->namer.frames, &frame);
	if (!moved)
		return -ENOMEM;
	cached->id = moved->id;
	cached->key = key;
	cached->start = ip;
	cached->size = 1;
	store_address(resolver->cache, space, *cached);
	return 1;
}

static int look_up(struct pl_resolver *resolver, const struct pl_space *space, u64 ip,
		   struct pl_cached_frame *cached, struct pl_diag *diag)
{
	const struct pl_frame *frame;
	struct lookup lookup;
	int ret = 0;

	if (take_back(resolver->cache, space, ip, cached))
		return 0;
	if (needs_addresses(resolver))
		ret = move_neighbour(resolver, space, ip, cached);
	if (ret)
		return min(ret, 0);
	ret = look_at(resolver, space, ip, &lookup);
	if (ret)
		return ret;
	if (stands_for_function(resolver, space, &lookup))
		ip = lookup.extent.start;
	ret = pl_frame_get(&resolver->namer, space->process, ip, space->cpumode, &lookup.place,
			   space->expand, &frame, diag);
	ret = ret ?: may_follow_call(resolver, space, &lookup, frame);
	if (ret < 0)
		return ret;
	*cached = (struct pl_cached_frame){
		.id = frame->id,
		.status = frame->status,
		.flags = pl_link_flags(frame) | (ret ? PL_CACHED_PAST_CALL : 0),
	};
	/* A lost pack has named nothing. Its samples count as those of any other missing file. */
	if (frame->status == PL_JIT_INJECTED && !frame->symbol)
		cached->status = PL_JIT_NOT;
	remember(resolver, space, &lookup, frame, *cached);
	return 0;
}

/* It leaves the cache's own flags in the link. */
static int find(struct pl_resolver *resolver, struct pl_space *space, u64 ip, struct pl_link *link,
		struct pl_diag *diag)
{
	bool by_function = resolver->namer.sharing & PL_SHARE_FUNCTION;
	const struct pl_cached_frame *cached;
	struct pl_cached_frame found;

	if (space->by_file && ip - space->window.start >= space->window.size &&
	    move_window(resolver, space, ip))
		return -ENOMEM;
	cached = pl_recall_frame(resolver->cache->entries, by_function, space, ip);
	if (unlikely(!cached)) {
		int err = look_up(resolver, space, ip, &found, diag);

		if (err)
			return err;
		cached = &found;
	}
	*link = (struct pl_link){
		.ip = ip,
		.id = cached->id,
		.status = cached->status,
		.flags = cached->flags,
	};
	return 0;
}

int pl_find_frame(struct pl_resolver *resolver, struct pl_space *space, u64 ip,
		  struct pl_link *link, struct pl_diag *diag)
{
	int err = find(resolver, space, ip, link, diag);

	if (!err)
		link->flags &= ~PL_CACHED_PAST_CALL;
	return err;
}

int pl_find_caller(struct pl_resolver *resolver, struct pl_space *space, u64 ip,
		   struct pl_link *link, struct pl_diag *diag)
{
	int err = find(resolver, space, ip, link, diag);

	if (err || !(link->flags & PL_CACHED_PAST_CALL))
		return err;
	err = pl_find_frame(resolver, space, ip - 1, link, diag);
	link->ip = ip;
	link->flags |= PL_LINK_PAST_END;
	return err;
}

int pl_find_leaf(struct pl_resolver *resolver, struct pl_diag *diag)
{
	const struct pl_sampled *sampled = resolver->sampled;
	struct pl_space space = pl_space_of(resolver, sampled->cpumode, false);
	int err = pl_find_frame(resolver, &space, sampled->sample->ip, &resolver->leaf, diag);

	if (space.cpumode == PERF_RECORD_MISC_USER)
		resolver->cache->last_window = space.window;
	return err;
}

void pl_frame_cache_expect(const struct pl_resolver *resolver, const struct pl_sample *sample,
			   bool with_chain)
{
	const struct pl_cached_frames *entries = resolver->cache->entries;
	/* This is a guess: the sample may lie in the same window as the last one. */
	const struct pl_window_of_code *window = &resolver->cache->last_window;
	u32 end = with_chain ? min(sample->callchain.nr, EXPECTED_WORDS) : 0;
	const struct pl_cached_frame *slots = entries->addresses;
	unsigned int grain = grain_of(resolver);
	u64 ip = sample->ip;

	if (resolver->namer.sharing & PL_SHARE_FUNCTION) {
		slots = entries->functions;
		grain = PL_CACHE_GRAIN_BITS;
	}
	/* A chain starts with its context and the sample's own address. */
	for (u32 next = 2; ; ip = pl_word(&sample->callchain, next++)) {
		size_t slot = pl_cache_slot(window->key, (ip - window->bias) >> grain);

		__builtin_prefetch(&slots[slot]);
		if (next >= end)
			return;
	}
}
