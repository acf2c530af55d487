// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>

#include "arch/arch.h"
#include "util/profile/resolver.h"
#include "util/profile/unwind.h"

#define HUGE_PAGE_SIZE		(2UL << 20)
#define FRAME_BITS		16
#define FUNCTION_BITS		15
#define FUNCTION_GRAIN_BITS	6
#define THREAD_BITS		8
#define DEFAULT_UNWIND_DEPTH	127
#define MAX_UNWIND_DEPTH	8192	/* a dump of 64 KiB holds no more */

/* perf's numbers for these registers. */
enum { ARM64_LR = 30, ARM64_SP, ARM64_PC };

/* The caches: each answer holds over the times [from, until). */
struct pl_recent_thread {
	s32 pid, tid;
	u64 from, until;
	const char *comm;
	const struct pl_process *process;
	enum pl_verdict verdict;
};

struct pl_recent_frame {
	u64 start;
	u32 size, space;
	u64 from, until;
	const struct pl_frame *frame;
};

struct pl_recent_frames {
	struct pl_recent_frame by_function[1 << FUNCTION_BITS], by_address[1 << FRAME_BITS];
};

#define FRAME_CACHE_SIZE ALIGN(sizeof(struct pl_recent_frames), HUGE_PAGE_SIZE)

/* On small pages, most of a lookup's time would go to misses in the TLB. */
static struct pl_recent_frames *new_frame_cache(void)
{
	struct pl_recent_frames *cache = mmap(NULL, FRAME_CACHE_SIZE, PROT_READ | PROT_WRITE,
					      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (cache == MAP_FAILED)
		return NULL;
	madvise(cache, FRAME_CACHE_SIZE, MADV_HUGEPAGE);
	return cache;
}

struct pl_resolver *pl_resolver_new(struct pl_session *session)
{
	struct pl_resolver *resolver = calloc(1, sizeof(*resolver));

	if (!resolver)
		return NULL;
	resolver->session = session;
	resolver->is_arm64 = pl_arch_find(pl_header_string(&session->rec.header, HEADER_ARCH)) ==
			     &pl_arch_arm64;
	resolver->namer.frames = &session->frames;
	resolver->threads = calloc(1 << THREAD_BITS, sizeof(*resolver->threads));
	resolver->recent = new_frame_cache();
	if (resolver->threads && resolver->recent)
		return resolver;
	pl_resolver_free(resolver);
	return NULL;
}

void pl_resolver_free(struct pl_resolver *resolver)
{
	struct pl_tally *total;

	if (!resolver)
		return;
	total = &resolver->session->tally;
	pl_jit_account_add(&total->jit, &resolver->tally.jit);
	total->samples += resolver->tally.samples;
	total->unnamed += resolver->tally.unnamed;
	total->unjoined += resolver->tally.unjoined;
	total->not_unwound += resolver->tally.not_unwound;
	pl_namer_free(&resolver->namer);
	pl_sample_unwinder_free(resolver->unwinder);
	pl_vec_free(&resolver->chain);
	pl_vec_free(&resolver->addresses);
	free(resolver->threads);
	if (resolver->recent)
		munmap(resolver->recent, FRAME_CACHE_SIZE);
	free(resolver);
}

static int look_up_thread(struct pl_resolver *resolver, struct pl_recent_thread *recent)
{
	struct pl_session *session = resolver->session;
	const struct pl_filter *filter = session->options.filter;
	struct pl_moment moment = resolver->sampled->moment;
	s32 pid = resolver->sampled->sample->id.pid, tid = resolver->sampled->sample->id.tid;
	struct pl_span span = PL_WHOLE_SPAN;
	const struct pl_thread *thread = pl_timeline_thread(&session->timeline, tid, moment, &span);
	char made_up[16];

	snprintf(made_up, sizeof(made_up), ":%d", tid);
	*recent = (struct pl_recent_thread){ pid, tid };
	recent->comm = pl_frames_string(&session->frames, thread && thread->comm ? thread->comm :
						   tid ? made_up : "swapper");
	if (!recent->comm)
		return -ENOMEM;
	/* A trace may know only the thread. */
	recent->process = pl_timeline_process(&session->timeline,
					      pid == -1 && thread ? thread->pid : pid, moment,
					      &span);
	recent->verdict = pl_names_hold(&filter->comms, recent->comm) &&
			  pl_ranges_hold(&filter->pids, pid) && pl_ranges_hold(&filter->tids, tid) ?
			  PL_SAMPLE_SHOWN : PL_SAMPLE_HIDDEN;
	recent->from = span.from;
	recent->until = span.until;
	return 0;
}

int pl_resolve_thread(struct pl_resolver *resolver, const struct pl_sampled *sampled)
{
	const struct pl_filter *filter = resolver->session->options.filter;
	const struct pl_sample_id *id = &sampled->sample->id;
	struct pl_recent_thread *recent = &resolver->threads[id->tid & ((1 << THREAD_BITS) - 1)];
	u64 time = sampled->moment.time;

	resolver->sampled = sampled;
	if (unlikely(recent->tid != id->tid || recent->pid != id->pid || time < recent->from ||
		     time >= recent->until) && look_up_thread(resolver, recent))
		return -ENOMEM;
	resolver->comm = recent->comm;
	resolver->process = recent->process;
	if (!pl_ranges_hold(&filter->times, id->time) || !pl_ranges_hold(&filter->cpus, id->cpu))
		return PL_SAMPLE_OUTSIDE;
	return recent->verdict;
}

/* Where the addresses of a part of a chain lie. */
struct space {
	const struct pl_process *process;
	u8 cpumode;
	bool expand;
	u32 key;	/* all three in one */
};

static struct space space_of(const struct pl_resolver *resolver, u8 cpumode, bool expand)
{
	struct space space = { .cpumode = cpumode, .expand = expand };

	if (cpumode == PERF_RECORD_MISC_KERNEL)
		space.process = &resolver->session->timeline.kernel;
	else if (cpumode == PERF_RECORD_MISC_USER)
		space.process = resolver->process;
	space.key = (space.process ? space.process->index + 1 : 0) << 4 | cpumode << 1 | expand;
	return space;
}

/* Neighbours in the code stay neighbours here, and so share the CPU's cache lines. */
static inline size_t slot_for(const struct space *space, u64 key, unsigned int bits)
{
	return (key + (((key >> bits) + space->key) * 0x9e3779b97f4a7c15ULL >> 40)) &
	       (BIT_ULL(bits) - 1);
}

static inline struct pl_recent_frame *address_slot(struct pl_recent_frames *cache,
						   const struct space *space, u64 ip)
{
	return &cache->by_address[slot_for(space, ip, FRAME_BITS)];
}

static inline struct pl_recent_frame *function_slot(struct pl_recent_frames *cache,
						    const struct space *space, u64 ip)
{
	return &cache->by_function[slot_for(space, ip >> FUNCTION_GRAIN_BITS, FUNCTION_BITS)];
}

static inline bool holds(const struct pl_recent_frame *recent, const struct space *space, u64 ip,
			 u64 time)
{
	return ip - recent->start < recent->size && recent->space == space->key &&
	       time >= recent->from && time < recent->until;
}

static int look_up_frame(struct pl_resolver *resolver, const struct space *space, u64 ip,
			 const struct pl_frame **frame, struct pl_diag *diag)
{
	struct pl_recent_frame recent = { ip, 1, space->key };
	struct pl_place place;
	int err, whole = 0;
	u64 shown = ip;

	pl_timeline_find(&resolver->session->timeline, space->process, ip,
			 resolver->sampled->moment, &place);
	if (resolver->by_function && (place.function || !space->expand))
		whole = pl_frames_widen(resolver->namer.frames, &shown, &place);
	err = whole < 0 ? whole :
			  pl_frame_get(&resolver->namer, space->process, shown, space->cpumode,
				       &place, space->expand, frame, diag);
	if (err)
		return err;
	recent.from = place.span.from;
	recent.until = place.span.until;
	recent.frame = *frame;
	*address_slot(resolver->recent, space, ip) = recent;
	if (whole) {
		recent.start = place.span.start;
		recent.size = min(place.span.end - place.span.start, UINT32_MAX);
		*function_slot(resolver->recent, space, ip) = recent;
	}
	return 0;
}

static inline bool recall(struct pl_recent_frames *cache, bool by_function,
			  const struct space *space, u64 ip, u64 time,
			  const struct pl_frame **frame)
{
	const struct pl_recent_frame *recent = function_slot(cache, space, ip);

	if (!by_function || !holds(recent, space, ip, time)) {
		recent = address_slot(cache, space, ip);
		if (unlikely(!holds(recent, space, ip, time)))
			return false;
	}
	*frame = recent->frame;
	return true;
}

static inline int find_frame(struct pl_resolver *resolver, const struct space *space, u64 ip,
			     const struct pl_frame **frame, struct pl_diag *diag)
{
	return recall(resolver->recent, resolver->by_function, space, ip,
		      resolver->sampled->moment.time, frame) ?
	       0 : look_up_frame(resolver, space, ip, frame, diag);
}

int pl_resolve_ip(struct pl_resolver *resolver, const struct pl_frame **frame, struct pl_diag *diag)
{
	struct space space = space_of(resolver, resolver->sampled->cpumode, false);
	int err = find_frame(resolver, &space, resolver->sampled->sample->ip, frame, diag);

	if (err)
		return err;
	resolver->tally.samples++;
	resolver->tally.jit.samples[(*frame)->status]++;
	resolver->tally.unnamed += !(*frame)->routine && (*frame)->status <= PL_JIT_INJECTED;
	return 0;
}

int pl_resolve_address(struct pl_resolver *resolver, u64 address, const struct pl_frame **frame,
		       struct pl_diag *diag)
{
	bool in_kernel = pl_process_mapping(&resolver->session->timeline.kernel, address,
					    resolver->sampled->moment, NULL);
	struct space space = space_of(resolver, in_kernel ? PERF_RECORD_MISC_KERNEL :
							    PERF_RECORD_MISC_USER, false);

	return find_frame(resolver, &space, address, frame, diag);
}

static inline int append(struct pl_resolver *resolver, const struct space *space, u64 ip,
			 struct pl_diag *diag)
{
	const struct pl_frame *frame;
	int err = find_frame(resolver, space, ip, &frame, diag);

	for (; !err && frame; frame = space->expand ? frame->outer : NULL)
		err = pl_vec_push(&resolver->chain, frame);
	return err;
}

/* The common case, in a tight loop: takes up to @most addresses while the cache has them. */
static inline u32 append_known(struct pl_resolver *resolver, struct space space,
			       struct pl_words chain, u32 first, u32 most)
{
	const struct pl_frame **frames = resolver->chain.at;
	size_t nr = resolver->chain.nr;
	struct pl_recent_frames *cache = resolver->recent;
	u64 time = resolver->sampled->moment.time;
	bool by_function = resolver->by_function;
	u32 done;

	most = min(most, resolver->chain.capacity - nr);
	for (done = 0; done < most; done++) {
		u64 ip = pl_word(&chain, first + done);
		const struct pl_frame *frame;

		if (ip >= PERF_CONTEXT_MAX || !recall(cache, by_function, &space, ip, time, &frame))
			break;
		frames[nr + done] = frame;
	}
	resolver->chain.nr += done;
	return done;
}

static u8 cpumode_after(u64 context)
{
	switch (context) {
	case PERF_CONTEXT_KERNEL:
		return PERF_RECORD_MISC_KERNEL;
	case PERF_CONTEXT_USER:
	case PERF_CONTEXT_USER_DEFERRED:
		return PERF_RECORD_MISC_USER;
	case PERF_CONTEXT_GUEST_KERNEL:
		return PERF_RECORD_MISC_GUEST_KERNEL;
	case PERF_CONTEXT_GUEST:
	case PERF_CONTEXT_GUEST_USER:
		return PERF_RECORD_MISC_GUEST_USER;
	default:
		return PERF_RECORD_MISC_HYPERVISOR;
	}
}

static struct pl_sample_unwinder *unwinder_of(struct pl_resolver *resolver)
{
	if (!resolver->unwinder)
		resolver->unwinder = pl_sample_unwinder_new(&resolver->session->timeline,
							    resolver->session->dsos);
	return resolver->unwinder;
}

static bool has_link_register(const struct pl_resolver *resolver)
{
	const struct pl_attr *attr = &resolver->sampled->event->attr;

	return (attr->sample_type & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)) ==
	       PERF_SAMPLE_REGS_USER && resolver->is_arm64;
}

/*
 * An arm64 function that calls no other keeps its caller in the link register, where the
 * frame pointers miss it. Unwinding one step over an empty stack tells if @ip is in one.
 */
static int append_leaf_caller(struct pl_resolver *resolver, const struct space *space, u64 ip,
			      u64 next, struct pl_diag *diag)
{
	const struct pl_sampled *sampled = resolver->sampled;
	u64 registers[] = { 0, 0, ip }, found[2];
	struct pl_event event = {
		.attr.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		.attr.sample_regs_user = BIT_ULL(ARM64_LR) | BIT_ULL(ARM64_SP) | BIT_ULL(ARM64_PC),
	};
	struct pl_sample sample = {
		.id = sampled->sample->id,
		.user_regs = { PERF_SAMPLE_REGS_ABI_64,
			       { (const u8 *)registers, ARRAY_SIZE(registers) } },
		.user_stack = { (const u8 *)"", 1 },
	};
	int nr;

	if (!(sampled->sample->user_regs.abi & PERF_SAMPLE_REGS_ABI_64) ||
	    !pl_regs_get(&sampled->sample->user_regs, sampled->event->attr.sample_regs_user,
			 ARM64_LR, registers))
		return 0;
	nr = !unwinder_of(resolver) ? -ENOMEM :
	     pl_sample_unwind(resolver->unwinder, &event, &sample, sampled->moment, found,
			      ARRAY_SIZE(found), diag);
	return nr < 2 || found[1] + 1 == next ? min(nr, 0) :
						append(resolver, space, found[1], diag);
}

static int append_recorded(struct pl_resolver *resolver, bool kernel_only, struct pl_diag *diag)
{
	const struct pl_session *session = resolver->session;
	const struct pl_sample *sample = resolver->sampled->sample;
	bool expand = session->options.inlining == PL_INLINE_ALL, joined = false;
	struct space space = space_of(resolver, PERF_RECORD_MISC_USER, expand);
	bool seeks_caller = has_link_register(resolver);
	struct pl_words chain = sample->callchain;
	u32 room = session->options.max_stack;
	int err = 0;

	for (u32 i = 0; !err && room && i < chain.nr;) {
		u64 ip;

		if (!seeks_caller && !expand) {
			u32 nr = append_known(resolver, space, chain, i, min(room, chain.nr - i));

			i += nr;
			room -= nr;
			if (!room || i == chain.nr)
				break;
		}
		ip = pl_word(&chain, i++);
		if (likely(ip < PERF_CONTEXT_MAX)) {
			err = append(resolver, &space, ip, diag);
			room--;
			if (unlikely(seeks_caller) && space.cpumode == PERF_RECORD_MISC_USER &&
			    room) {
				size_t before = resolver->chain.nr;

				err = err ?:
				      append_leaf_caller(resolver, &space, ip,
							 i < chain.nr ? pl_word(&chain, i) : 0,
							 diag);
				room -= resolver->chain.nr > before;
				seeks_caller = false;
			}
			continue;
		}
		space = space_of(resolver, cpumode_after(ip), expand);
		if (kernel_only && space.cpumode == PERF_RECORD_MISC_USER)
			break;
		if (ip != PERF_CONTEXT_USER_DEFERRED)
			continue;
		if (joined || i == chain.nr ||
		    !pl_session_deferred_chain(session, sample->id.tid, pl_word(&chain, i),
					       &chain)) {
			resolver->tally.unjoined++;
			break;
		}
		joined = true;
		i = 0;
	}
	return err;
}

/* "--call-graph lbr": where the newest call went, then where each came from. */
static int append_branches(struct pl_resolver *resolver, struct pl_diag *diag)
{
	const struct pl_session_options *options = &resolver->session->options;
	const struct pl_words *entries = &resolver->sampled->sample->branches.entries;
	struct space space = space_of(resolver, PERF_RECORD_MISC_USER,
				      options->inlining == PL_INLINE_ALL);
	int err = 0;

	for (u32 i = 0; !err && i <= entries->nr / 3 && resolver->chain.nr < options->max_stack;
	     i++)
		err = append(resolver, &space, pl_word(entries, i ? 3 * (i - 1) : 1), diag);
	return err;
}

static int append_unwound(struct pl_resolver *resolver, struct pl_diag *diag)
{
	struct pl_session *session = resolver->session;
	const struct pl_sampled *sampled = resolver->sampled;
	struct space space = space_of(resolver, PERF_RECORD_MISC_USER, session->options.inlining);
	size_t depth = session->options.max_stack;
	int nr, err = 0;

	depth = depth == UINT32_MAX ? DEFAULT_UNWIND_DEPTH : min(depth, MAX_UNWIND_DEPTH);
	if (!unwinder_of(resolver) || pl_vec_reserve(&resolver->addresses, depth))
		return -ENOMEM;
	nr = pl_sample_unwind(resolver->unwinder, sampled->event, sampled->sample, sampled->moment,
			      resolver->addresses.at, depth, diag);
	if (!nr && !pl_can_unwind(&session->rec))
		resolver->tally.not_unwound++;
	for (int i = 0; !err && i < nr; i++)
		err = append(resolver, &space, resolver->addresses.at[i], diag);
	return nr < 0 ? nr : err;
}

int pl_resolve_chain(struct pl_resolver *resolver, struct pl_diag *diag)
{
	const struct pl_event *event = resolver->sampled->event;
	const struct pl_sample *sample = resolver->sampled->sample;
	int err;

	resolver->chain.nr = 0;
	if ((event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK) &&
	    (event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) &&
	    sample->branches.entries.nr)
		return append_recorded(resolver, true, diag) ?: append_branches(resolver, diag);
	err = append_recorded(resolver, false, diag);
	if (err || !pl_event_dumps_stack(event))
		return err;
	/* "perf record" leaves the user part out when it asks for the stack; others may not. */
	if (resolver->chain.nr &&
	    (*pl_vec_last(&resolver->chain))->cpumode == PERF_RECORD_MISC_USER)
		return 0;
	return append_unwound(resolver, diag);
}
