// SPDX-License-Identifier: GPL-2.0-only
#include "util/profile/chain.h"
#include "util/profile/frame-cache.h"
#include "util/profile/unwind.h"
#include "util/runtime/runtime.h"

#define DEFAULT_UNWIND_DEPTH	127
#define MAX_UNWIND_DEPTH	8192	/* a dump of 64 KiB holds no more */
#define NOT_PLAIN		(PL_CACHED_PAST_CALL | PL_LINK_INLINED | PL_LINK_HIDES_INLINED)

/* perf's numbers for these registers. */
enum { ARM64_LR = 30, ARM64_SP, ARM64_PC };

/* Appends @link, and the frames that it was inlined into. */
static int append_link(struct pl_resolver *resolver, struct pl_link link)
{
	while (!pl_vec_push(&resolver->chain, link)) {
		const struct pl_frame *outer;

		if (!(link.flags & PL_LINK_INLINED))
			return 0;
		outer = pl_link_frame(resolver, &link)->outer;
		link.id = outer->id;
		link.flags = pl_link_flags(outer) | (link.flags & PL_LINK_PAST_END);
	}
	return -ENOMEM;
}

/*
 * Turns @link, if it is of JIT code, into the innermost function that was inlined there. A return
 * address may already belong to the next one, so for a caller that is the function a byte back.
 */
static int expand_jit_code(struct pl_resolver *resolver, struct pl_link *link, bool is_caller,
			   struct pl_diag *diag)
{
	const struct pl_frame_symbol *symbol;
	struct pl_link inner;
	struct pl_space space;
	int err;

	if (!(link->flags & PL_LINK_HIDES_INLINED) || !resolver->session->options.inlines)
		return 0;
	symbol = pl_link_frame(resolver, link)->symbol;
	space = pl_space_of(resolver, PERF_RECORD_MISC_USER, true);
	err = pl_find_frame(resolver, &space, link->ip - is_caller, &inner, diag);
	/* A forged frame points at the start of its function, and a byte back lies another. */
	if (err || pl_frame_host(pl_link_frame(resolver, &inner))->symbol != symbol)
		return err;
	link->id = inner.id;
	link->flags = inner.flags | (is_caller ? PL_LINK_PAST_END : 0);
	return 0;
}

/* For an address that lies within its instruction. */
static int append(struct pl_resolver *resolver, struct pl_space *space, u64 ip,
		  struct pl_diag *diag)
{
	struct pl_link link;
	int err = pl_find_frame(resolver, space, ip, &link, diag);

	err = err ?: expand_jit_code(resolver, &link, false, diag);
	return err ?: append_link(resolver, link);
}

static int append_caller(struct pl_resolver *resolver, struct pl_space *space, u64 return_address,
			 struct pl_diag *diag)
{
	struct pl_link link;
	int err = pl_find_caller(resolver, space, return_address, &link, diag);

	err = err ?: expand_jit_code(resolver, &link, true, diag);
	return err ?: append_link(resolver, link);
}

/*
 * Nearly every frame of a recording passes through this loop. It takes up to @most addresses, for
 * as long as they lie in one window and the cache has them as plain frames. No window holds the
 * words that mark a context.
 */
static __always_inline u32 append_known(struct pl_resolver *resolver, struct pl_space space,
					struct pl_words chain, u32 first, u32 most,
					bool by_function)
{
	const struct pl_cached_frames *entries = pl_frame_cache_entries(resolver->cache);
	struct pl_link *links = resolver->chain.at;
	size_t nr = resolver->chain.nr;
	u32 done;

	most = min(most, resolver->chain.capacity - nr);
	for (done = 0; done < most; done++) {
		u64 ip = pl_word(&chain, first + done);
		const struct pl_cached_frame *cached;

		if (ip - space.window.start >= space.window.size)
			break;
		cached = pl_recall_frame(entries, by_function, &space, ip);
		if (!cached || (cached->flags & NOT_PLAIN))
			break;
		links[nr + done].ip = ip;
		links[nr + done].id = cached->id;
		links[nr + done].status = cached->status;
		links[nr + done].flags = cached->flags;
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
static int append_leaf_caller(struct pl_resolver *resolver, struct pl_space *space, u64 ip,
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
	if (!unwinder_of(resolver))
		return -ENOMEM;
	nr = pl_sample_unwind(resolver->unwinder, &event, &sample, sampled->moment, found,
			      ARRAY_SIZE(found), diag);
	if (nr < 2 || found[1] + 1 == next)
		return min(nr, 0);
	return append(resolver, space, found[1], diag);
}

/* Reads the words of a recorded chain: addresses, and marks that say whose the next ones are. */
struct chain_reader {
	struct pl_words words;
	u32 next;
	u32 room;		/* for more addresses */
	bool seeks_caller;	/* in the link register */
	bool is_joined;		/* the words are the deferred part */
};

/*
 * The user's part of a chain that 'perf-lite record' unwound. It gives the frames that the stack
 * dump would have given: each caller is looked up within its call, with its inlined functions.
 */
static int append_stored(struct pl_resolver *resolver, struct chain_reader *reader,
			 struct pl_diag *diag)
{
	struct pl_space space = pl_space_of(resolver, PERF_RECORD_MISC_USER,
					    resolver->session->options.inlines);
	u32 first = reader->next;

	for (; reader->room && reader->next < reader->words.nr; reader->room--, reader->next++) {
		u64 ip = pl_word(&reader->words, reader->next);
		bool is_caller = reader->next != first && ip != PL_CHAIN_TRUNCATED;
		struct pl_link link;
		int err = pl_find_frame(resolver, &space, ip - is_caller, &link, diag);

		if (err)
			return err;
		link.ip = ip;
		link.flags |= is_caller ? PL_LINK_PAST_END : 0;
		if (append_link(resolver, link))
			return -ENOMEM;
	}
	return 0;
}

static bool has_address(const struct chain_reader *reader)
{
	return reader->room && reader->next < reader->words.nr &&
	       pl_word(&reader->words, reader->next) < PERF_CONTEXT_MAX;
}

/* The first address of a part is where the thread was stopped. The rest are return addresses. */
static int append_first(struct pl_resolver *resolver, struct pl_space *space,
			struct chain_reader *reader, struct pl_diag *diag)
{
	u64 ip = pl_word(&reader->words, reader->next++), next = 0;
	int err = append(resolver, space, ip, diag);
	size_t nr = resolver->chain.nr;

	reader->room--;
	if (err || !reader->room || !reader->seeks_caller ||
	    space->cpumode != PERF_RECORD_MISC_USER)
		return err;
	if (reader->next < reader->words.nr)
		next = pl_word(&reader->words, reader->next);
	err = append_leaf_caller(resolver, space, ip, next, diag);
	reader->room -= resolver->chain.nr > nr;
	reader->seeks_caller = false;
	return err;
}

/* Appends the addresses up to the next mark. */
static int append_part(struct pl_resolver *resolver, u8 cpumode, struct chain_reader *reader,
		       struct pl_diag *diag)
{
	bool by_function = resolver->namer.sharing & PL_SHARE_FUNCTION;
	struct pl_space space = pl_space_of(resolver, cpumode, false);
	bool is_first = true;
	int err = 0;

	if (reader->seeks_caller) {
		err = append_first(resolver, &space, reader, diag);
		is_first = false;
	}
	while (!err && has_address(reader)) {
		u32 nr = min(reader->room, reader->words.nr - reader->next);

		/* The compiler makes a loop for each case. */
		if (by_function)
			nr = append_known(resolver, space, reader->words, reader->next, nr, true);
		else
			nr = append_known(resolver, space, reader->words, reader->next, nr, false);
		reader->next += nr;
		reader->room -= nr;
		if (!has_address(reader))
			break;
		if (is_first && !nr) {
			err = append_first(resolver, &space, reader, diag);
		} else {
			err = append_caller(resolver, &space,
					    pl_word(&reader->words, reader->next++), diag);
			reader->room--;
		}
		is_first = false;
	}
	return err;
}

/* Turns to the user part that the kernel wrote later. Returns false if the recording lacks it. */
static bool join_deferred(const struct pl_resolver *resolver, struct chain_reader *reader)
{
	u64 cookie;

	if (reader->is_joined || reader->next == reader->words.nr)
		return false;
	cookie = pl_word(&reader->words, reader->next);
	reader->is_joined = true;
	reader->next = 0;
	return pl_session_deferred_chain(resolver->session, resolver->sampled->sample->id.tid,
					 cookie, &reader->words);
}

/* --lang and the patterns judge the whole stack, and --max-stack cuts what they leave. */
static bool is_cut_later(const struct pl_resolver *resolver)
{
	return pl_narrows(&resolver->session->options.filter->narrowing);
}

static u32 most_recorded_frames(const struct pl_resolver *resolver)
{
	return is_cut_later(resolver) ? UINT32_MAX : resolver->session->options.max_stack;
}

static int append_recorded(struct pl_resolver *resolver, bool kernel_only, struct pl_diag *diag)
{
	struct chain_reader reader = {
		.words = resolver->sampled->sample->callchain,
		.room = most_recorded_frames(resolver),
		.seeks_caller = has_link_register(resolver),
	};
	u8 cpumode = PERF_RECORD_MISC_USER;
	int err = 0;

	while (!err && reader.room && reader.next < reader.words.nr) {
		u64 mark = pl_word(&reader.words, reader.next);

		if (mark < PERF_CONTEXT_MAX) {
			err = append_part(resolver, cpumode, &reader, diag);
			continue;
		}
		reader.next++;
		cpumode = cpumode_after(mark);
		if (kernel_only && cpumode == PERF_RECORD_MISC_USER)
			break;
		if (mark == PERF_CONTEXT_USER_DEFERRED && !join_deferred(resolver, &reader)) {
			resolver->tally.unjoined++;
			break;
		}
		if (mark == PERF_CONTEXT_USER &&
		    pl_attr_was_unwound(&resolver->sampled->event->attr))
			return append_stored(resolver, &reader, diag);
	}
	return err;
}

/* "--call-graph lbr": where the newest call went, then where each came from. */
static int append_branches(struct pl_resolver *resolver, struct pl_diag *diag)
{
	const struct pl_words *entries = &resolver->sampled->sample->branches.entries;
	struct pl_space space = pl_space_of(resolver, PERF_RECORD_MISC_USER, false);
	u32 most = most_recorded_frames(resolver);
	int err = 0;

	for (u32 i = 0; !err && i <= entries->nr / 3 && resolver->chain.nr < most; i++)
		err = append(resolver, &space, pl_word(entries, i ? 3 * (i - 1) : 1), diag);
	return err;
}

/* A cut at --max-stack is what the user asked for, unless the whole stack had to be judged. */
static void count_unwound(struct pl_resolver *resolver, u32 depth)
{
	enum pl_stack_end end = pl_sample_unwind_details(resolver->unwinder)->end;

	if (end == PL_STACK_DUMP_ENDED)
		pl_count_cut(&resolver->tally.cuts, PL_CUT_BY_DUMP,
			     resolver->sampled->event->attr.sample_stack_user);
	else if (end == PL_STACK_TOO_DEEP && most_recorded_frames(resolver) == UINT32_MAX)
		pl_count_cut(&resolver->tally.cuts, PL_CUT_BY_UNWINDING, depth);
}

static int append_unwound(struct pl_resolver *resolver, struct pl_diag *diag)
{
	struct pl_session *session = resolver->session;
	const struct pl_sampled *sampled = resolver->sampled;
	struct pl_space space = pl_space_of(resolver, PERF_RECORD_MISC_USER,
					    session->options.inlines);
	size_t depth = session->options.max_stack;
	int nr, err = 0;

	depth = depth == UINT32_MAX ? DEFAULT_UNWIND_DEPTH : min(depth, MAX_UNWIND_DEPTH);
	if (is_cut_later(resolver))
		depth = max(depth, DEFAULT_UNWIND_DEPTH);
	if (!unwinder_of(resolver) || pl_vec_reserve(&resolver->addresses, depth))
		return -ENOMEM;
	nr = pl_sample_unwind(resolver->unwinder, sampled->event, sampled->sample, sampled->moment,
			      resolver->addresses.at, depth, diag);
	if ((sampled->sample->user_regs.abi & PERF_SAMPLE_REGS_ABI_32) ||
	    (!nr && !pl_can_unwind(&session->rec)))
		resolver->tally.not_unwound++;
	if (nr > 0)
		count_unwound(resolver, depth);
	for (int i = 0; !err && i < nr; i++)
		err = append(resolver, &space, resolver->addresses.at[i], diag);
	return err ?: min(nr, 0);
}

int pl_name_interpreted_leaf(struct pl_resolver *resolver, struct pl_diag *diag)
{
	const struct pl_sampled *sampled = resolver->sampled;
	const struct pl_frame *frame = pl_link_frame(resolver, &resolver->leaf);
	struct pl_space space;
	u64 found[2];	/* the caller shows whether the interpreter's frame is complete */
	int nr;

	if (resolver->leaf.status == PL_JIT_NOT || !frame->symbol ||
	    !pl_interpreter_named(frame->symbol->name))
		return 0;
	if (!unwinder_of(resolver))
		return -ENOMEM;
	nr = pl_sample_unwind(resolver->unwinder, sampled->event, sampled->sample, sampled->moment,
			      found, ARRAY_SIZE(found), diag);
	if (nr <= 0)
		return nr;
	space = pl_space_of(resolver, PERF_RECORD_MISC_USER, false);
	return pl_find_frame(resolver, &space, found[0], &resolver->leaf, diag);
}

static int append_chain(struct pl_resolver *resolver, struct pl_diag *diag)
{
	const struct pl_event *event = resolver->sampled->event;
	const struct pl_sample *sample = resolver->sampled->sample;
	const struct pl_frame *last;
	int err;

	resolver->chain.nr = 0;
	pl_count_stack(&resolver->tally.cuts, &event->attr, sample);
	if ((event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK) &&
	    (event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) &&
	    sample->branches.entries.nr) {
		err = append_recorded(resolver, true, diag);
		return err ?: append_branches(resolver, diag);
	}
	err = append_recorded(resolver, false, diag);
	if (err || !pl_event_dumps_stack(event))
		return err;
	/* "perf record" leaves the user part out when it asks for the stack; others may not. */
	last = resolver->chain.nr ? pl_link_frame(resolver, pl_vec_last(&resolver->chain)) : NULL;
	if (last && last->cpumode == PERF_RECORD_MISC_USER)
		return 0;
	return append_unwound(resolver, diag);
}

/* A sample is counted once for each kind of loss, and pl_resolve_ip() has counted its own. */
static void count_lost_callers(struct pl_resolver *resolver)
{
	bool seeks_jit = !pl_jit_is_loss(resolver->leaf.status);
	u8 sought = ~resolver->leaf.flags & PL_LINK_LACKS_FILE;

	pl_vec_for_each(link, &resolver->chain) {
		if (unlikely(pl_jit_is_loss(link->status)) && seeks_jit)
			seeks_jit = !pl_count_lost_caller(resolver->session->attachment,
							  resolver->process, link->status, link->ip,
							  resolver->sampled->moment);
		if (unlikely(link->flags & sought)) {
			pl_unnamed_count(&resolver->unnamed, pl_link_frame(resolver, link));
			sought = 0;
		}
	}
	if (seeks_jit || pl_jit_is_loss(resolver->leaf.status))
		return;
	resolver->tally.lost_jit_callers++;
	resolver->tally.poorly_named += !resolver->is_poorly_named;
	resolver->is_poorly_named = true;
}

int pl_resolve_chain(struct pl_resolver *resolver, struct pl_diag *diag)
{
	int err;

	if (resolver->is_narrowed)
		return 0;
	err = append_chain(resolver, diag);
	/* If the samples are narrowed, then the first pass has seen every chain. */
	if (!err && !(resolver->session->tally.is_closed && is_cut_later(resolver)))
		count_lost_callers(resolver);
	return err;
}

/* Puts the leaf, and any JIT functions inlined there, in the place of the first @hidden links. */
static int prepend_leaf(struct pl_resolver *resolver, size_t hidden, struct pl_diag *diag)
{
	struct pl_link leaf = resolver->leaf, added[PL_MAX_INLINE_DEPTH], *links;
	size_t nr = resolver->chain.nr, nr_added;
	int err = expand_jit_code(resolver, &leaf, false, diag);

	err = err ?: append_link(resolver, leaf);
	if (err)
		return err;
	links = resolver->chain.at;
	nr_added = resolver->chain.nr - nr;
	memcpy(added, links + nr, nr_added * sizeof(*links));
	memmove(links + nr_added, links + hidden, (nr - hidden) * sizeof(*links));
	memcpy(links, added, nr_added * sizeof(*links));
	resolver->chain.nr -= hidden;
	return 0;
}

int pl_start_chain_at_leaf(struct pl_resolver *resolver, struct pl_diag *diag)
{
	const struct pl_link *leaf = &resolver->leaf, *first = resolver->chain.at;
	const struct pl_frame *own, *inner;

	if (!resolver->chain.nr)
		return prepend_leaf(resolver, 0, diag);
	if (first->id == leaf->id)
		return 0;
	own = pl_link_frame(resolver, leaf);
	inner = pl_link_frame(resolver, first);
	if (first->ip == leaf->ip && inner->object == own->object)
		return 0;
	return prepend_leaf(resolver, min(pl_frames_hidden_by_leaf(own, inner), resolver->chain.nr),
			    diag);
}
