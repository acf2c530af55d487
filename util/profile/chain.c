// SPDX-License-Identifier: GPL-2.0-only
/* A sample's call chain, from whichever form the recording has it in. */
#include "util/profile/frame-cache.h"
#include "util/profile/unwind.h"

#define DEFAULT_UNWIND_DEPTH	127
#define MAX_UNWIND_DEPTH	8192	/* a dump of 64 KiB holds no more */

/* perf's numbers for these registers. */
enum { ARM64_LR = 30, ARM64_SP, ARM64_PC };

static int append(struct pl_resolver *resolver, const struct pl_space *space, u64 ip,
		  struct pl_diag *diag)
{
	struct pl_link link;
	int err = pl_find_frame(resolver, space, ip, &link, diag) ?:
		  pl_vec_push(&resolver->chain, link);

	while (!err && space->expand && link.frame->outer) {
		link = pl_link_to(link.frame->outer);
		err = pl_vec_push(&resolver->chain, link);
	}
	return err;
}

/* The common case, in a tight loop: takes up to @most addresses while the cache has them. */
static inline u32 append_known(struct pl_resolver *resolver, struct pl_space space,
			       struct pl_words chain, u32 first, u32 most)
{
	struct pl_frame_cache *cache = resolver->cache;
	struct pl_link *links = resolver->chain.at;
	u64 time = resolver->sampled->moment.time;
	bool by_function = resolver->by_function;
	size_t nr = resolver->chain.nr;
	u32 done;

	most = min(most, resolver->chain.capacity - nr);
	for (done = 0; done < most; done++) {
		u64 ip = pl_word(&chain, first + done);
		const struct pl_link *link = pl_recall_frame(cache, by_function, &space, ip, time);

		if (!link || ip >= PERF_CONTEXT_MAX)
			break;
		links[nr + done] = *link;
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
static int append_leaf_caller(struct pl_resolver *resolver, const struct pl_space *space, u64 ip,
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
	struct pl_space space = pl_space_of(resolver, PERF_RECORD_MISC_USER, false);
	bool seeks_caller = has_link_register(resolver), joined = false;
	struct pl_words chain = sample->callchain;
	u32 room = session->options.max_stack;
	int err = 0;

	for (u32 i = 0; !err && room && i < chain.nr;) {
		u64 ip = pl_word(&chain, i);
		u32 nr = ip >= PERF_CONTEXT_MAX || seeks_caller ? 0 :
			 append_known(resolver, space, chain, i, min(room, chain.nr - i));

		i += nr ?: 1;
		room -= nr;
		if (nr)
			continue;
		if (ip < PERF_CONTEXT_MAX) {
			err = append(resolver, &space, ip, diag);
			room--;
			if (err || !room || !seeks_caller || space.cpumode != PERF_RECORD_MISC_USER)
				continue;
			nr = resolver->chain.nr;
			err = append_leaf_caller(resolver, &space, ip,
						 i < chain.nr ? pl_word(&chain, i) : 0, diag);
			room -= resolver->chain.nr > nr;
			seeks_caller = false;
			continue;
		}
		space = pl_space_of(resolver, cpumode_after(ip), false);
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
	struct pl_space space = pl_space_of(resolver, PERF_RECORD_MISC_USER, false);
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
	struct pl_space space = pl_space_of(resolver, PERF_RECORD_MISC_USER,
					    session->options.inlines);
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

static int append_chain(struct pl_resolver *resolver, struct pl_diag *diag)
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
	    pl_vec_last(&resolver->chain)->frame->cpumode == PERF_RECORD_MISC_USER)
		return 0;
	return append_unwound(resolver, diag);
}

int pl_resolve_chain(struct pl_resolver *resolver, struct pl_diag *diag)
{
	int err = append_chain(resolver, diag);

	/* A sample is counted once, and pl_resolve_ip() has counted it if its own name is lost. */
	if (err || pl_jit_is_loss(resolver->leaf.status))
		return err;
	pl_vec_for_each(link, &resolver->chain) {
		if (unlikely(pl_jit_is_loss(link->status)) &&
		    pl_count_lost_caller(resolver->session->attachment, resolver->process,
					 link->status, link->frame->ip, resolver->sampled->moment))
			break;
	}
	return 0;
}
