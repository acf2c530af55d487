// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"
#include "util/profile/chain.h"
#include "util/profile/frame-cache.h"
#include "util/profile/unwind.h"

#define THREAD_BITS 10

/* It holds over the times [from, until). */
struct pl_recent_thread {
	s32 pid, tid;
	u64 from, until;
	const char *comm, *last_comm, *process_comm;
	u32 shared_space;
	const struct pl_process *process;
	struct pl_thread_kind kind;
	enum pl_verdict verdict;
};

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
	resolver->cache = pl_frame_cache_new();
	resolver->narrower = pl_narrower_new(&session->frames, &session->options.filter->narrowing);
	resolver->tally.times = PL_NO_RANGE;
	if (resolver->threads && resolver->cache && resolver->narrower)
		return resolver;
	pl_resolver_free(resolver);
	return NULL;
}

void pl_resolver_share(struct pl_resolver *resolver, unsigned int sharing)
{
	if (!pl_filter_needs_addresses(resolver->session->options.filter))
		resolver->namer.sharing = sharing;
}

void pl_resolver_free(struct pl_resolver *resolver)
{
	if (!resolver)
		return;
	if (resolver->narrower)
		resolver->tally.matches = pl_narrower_matches(resolver->narrower);
	pl_tally_add(&resolver->session->tally, &resolver->tally);
	pl_unnamed_add(&resolver->session->unnamed, &resolver->unnamed);
	pl_unnamed_free(&resolver->unnamed);
	pl_namer_free(&resolver->namer);
	pl_sample_unwinder_free(resolver->unwinder);
	pl_vec_free(&resolver->chain);
	pl_vec_free(&resolver->addresses);
	free(resolver->threads);
	pl_frame_cache_free(resolver->cache);
	pl_narrower_free(resolver->narrower);
	pl_vec_free(&resolver->verdicts);
	free(resolver->data_cache);
	free(resolver);
}

/* @thread may be NULL. perf makes up these names for a thread that no record names. */
static const char *name_thread(struct pl_session *session, const struct pl_thread *thread, s32 tid)
{
	char made_up[16];

	if (thread && thread->comm)
		return pl_frames_string(&session->frames, thread->comm);
	snprintf(made_up, sizeof(made_up), ":%d", tid);
	return pl_frames_string(&session->frames, tid ? made_up : "swapper");
}

/* The object of JIT code is named after its process, so a renamed fork has frames of its own. */
static u32 shared_space_of(const struct pl_timeline *timeline, const struct pl_process *process)
{
	const struct pl_process *first = timeline->processes.at[process->space];

	return strcmp(first->comm ?: "", process->comm ?: "") ? process->index : process->space;
}

static bool takes_thread(const struct pl_filter *filter, const struct pl_recent_thread *thread)
{
	return pl_names_hold(&filter->comms, thread->comm) &&
	       pl_ranges_hold(&filter->pids, thread->pid) &&
	       pl_ranges_hold(&filter->tids, thread->tid);
}

static int look_up_thread(struct pl_resolver *resolver, struct pl_recent_thread *recent)
{
	struct pl_session *session = resolver->session;
	const struct pl_timeline *timeline = &session->timeline;
	struct pl_moment moment = resolver->sampled->moment;
	s32 pid = resolver->sampled->sample->id.pid, tid = resolver->sampled->sample->id.tid;
	struct pl_span span = PL_WHOLE_SPAN;
	const struct pl_thread *thread = pl_timeline_thread(timeline, tid, moment, &span);
	const struct pl_thread *last = pl_timeline_thread(timeline, tid, PL_END_OF_TIME, NULL);

	*recent = (struct pl_recent_thread){ .pid = pid, .tid = tid };
	recent->comm = name_thread(session, thread, tid);
	recent->last_comm = last && last->comm ? last->comm : recent->comm;
	/* A trace may know only the thread. */
	if (pid == -1 && thread)
		pid = thread->pid;
	recent->process_comm = recent->comm;
	if (pid != tid)
		recent->process_comm = name_thread(session,
						   pl_timeline_thread(timeline, pid, moment, &span),
						   pid);
	if (!recent->comm || !recent->process_comm)
		return -ENOMEM;
	recent->process = pl_timeline_process(timeline, pid, moment, &span);
	if (recent->process)
		recent->shared_space = shared_space_of(timeline, recent->process);
	if (session->options.filter->narrowing.lang &&
	    pl_find_thread_kind(resolver->narrower, recent->process, recent->comm, &recent->kind))
		return -ENOMEM;
	recent->verdict = PL_SAMPLE_HIDDEN;
	if (takes_thread(session->options.filter, recent))
		recent->verdict = PL_SAMPLE_SHOWN;
	recent->from = span.from;
	recent->until = span.until;
	return 0;
}

void pl_resolver_expect(struct pl_resolver *resolver, const struct pl_sampled *sampled,
			bool with_chain)
{
	pl_frame_cache_expect(resolver, sampled->sample, with_chain);
}

int pl_resolve_thread(struct pl_resolver *resolver, const struct pl_sampled *sampled)
{
	const struct pl_filter *filter = resolver->session->options.filter;
	const struct pl_sample_id *id = &sampled->sample->id;
	struct pl_recent_thread *recent = &resolver->threads[id->tid & ((1 << THREAD_BITS) - 1)];
	struct pl_tally *tally = &resolver->tally;
	u64 time = sampled->moment.time;

	resolver->sampled = sampled;
	if (unlikely(recent->tid != id->tid || recent->pid != id->pid || time < recent->from ||
		     time >= recent->until) && look_up_thread(resolver, recent))
		return -ENOMEM;
	resolver->comm = recent->comm;
	resolver->last_comm = recent->last_comm;
	resolver->process_comm = recent->process_comm;
	resolver->shared_space = recent->shared_space;
	resolver->process = recent->process;
	resolver->kind = recent->kind;
	resolver->is_narrowed = false;
	tally->offered++;
	pl_range_widen(&tally->times, id->time);
	if (!pl_ranges_hold(&filter->times, id->time))
		return PL_SAMPLE_OUTSIDE;
	tally->in_time++;
	if (!pl_ranges_hold(&filter->cpus, id->cpu))
		return PL_SAMPLE_OUTSIDE;
	tally->on_cpus++;
	tally->of_threads += recent->verdict == PL_SAMPLE_SHOWN;
	return recent->verdict;
}

int pl_resolve_ip(struct pl_resolver *resolver, const struct pl_frame **frame, struct pl_diag *diag)
{
	const struct pl_link *leaf = &resolver->leaf;
	const struct pl_event *event = resolver->sampled->event;
	int err = pl_find_leaf(resolver, diag);

	/* An operation from a hardware trace may have no event. */
	if (!err && event && unlikely(pl_event_dumps_stack(event)))
		err = pl_name_interpreted_leaf(resolver, diag);
	if (err)
		return err;
	if (frame)
		*frame = pl_link_frame(resolver, leaf);
	resolver->tally.samples++;
	resolver->is_poorly_named = !(leaf->flags & PL_LINK_NAMED) || pl_jit_is_loss(leaf->status);
	resolver->tally.poorly_named += resolver->is_poorly_named;
	if (unlikely(pl_jit_is_loss(leaf->status)) && !resolver->session->tally.is_closed)
		pl_count_jit_loss(resolver->session->attachment, resolver->process, leaf->status);
	resolver->tally.jit.samples[leaf->status]++;
	if (!(leaf->flags & PL_LINK_NAMED) && leaf->status <= PL_JIT_INJECTED &&
	    !resolver->session->tally.is_closed)
		pl_unnamed_count(&resolver->unnamed, pl_link_frame(resolver, leaf));
	return 0;
}

/* With --lang, native code that has no name takes nothing from a function that called it. */
static void recount_names(struct pl_resolver *resolver, bool has_lost_jit_name)
{
	bool is_poorly_named = has_lost_jit_name || !(resolver->leaf.flags & PL_LINK_NAMED);

	resolver->tally.poorly_named += is_poorly_named - resolver->is_poorly_named;
	resolver->is_poorly_named = is_poorly_named;
}

/* Returns 1 if the sample stays, 0 if not, or an error. */
static int narrow(struct pl_resolver *resolver, struct pl_diag *diag)
{
	u64 nr_lost_callers = resolver->tally.lost_jit_callers;
	bool has_lost_jit_name = pl_jit_is_loss(resolver->leaf.status);
	int err = 0;
	long nr;

	resolver->chain.nr = 0;
	/* An operation from a hardware trace may have no event, and then has no chain. */
	if (resolver->sampled->event)
		err = pl_resolve_chain(resolver, diag);
	err = err ?: pl_start_chain_at_leaf(resolver, diag);
	err = err ?: pl_vec_reserve(&resolver->chain, resolver->chain.nr + 1);
	if (err)
		return err;
	nr = pl_narrow(resolver->narrower, resolver->chain.at, resolver->chain.nr, resolver->kind,
		       &resolver->doing);
	resolver->tally.narrowed_out += !nr;
	if (nr <= 0)
		return nr;
	resolver->chain.nr = min(nr, resolver->session->options.max_stack ?: 1);
	resolver->leaf = resolver->chain.at[0];
	resolver->is_narrowed = true;
	has_lost_jit_name |= resolver->tally.lost_jit_callers > nr_lost_callers;
	if (resolver->session->options.filter->narrowing.lang)
		recount_names(resolver, has_lost_jit_name);
	return 1;
}

/* Returns 1, 0 or -ENOMEM. Names are slow to compare, so each frame is judged once. */
static int takes_leaf(struct pl_resolver *resolver)
{
	enum { UNKNOWN, TAKEN, REFUSED };
	const struct pl_filter *filter = resolver->session->options.filter;
	u32 id = resolver->leaf.id;

	if (!pl_filter_needs_frame(filter))
		return 1;
	if (pl_vec_reserve(&resolver->verdicts, id + 1ULL))
		return -ENOMEM;
	while (resolver->verdicts.nr <= id)
		resolver->verdicts.at[resolver->verdicts.nr++] = UNKNOWN;
	if (resolver->verdicts.at[id] == UNKNOWN) {
		bool is_taken = pl_filter_takes_frame(filter,
						      pl_link_frame(resolver, &resolver->leaf));

		resolver->verdicts.at[id] = is_taken ? TAKEN : REFUSED;
	}
	return resolver->verdicts.at[id] == TAKEN;
}

int pl_resolve_sample(struct pl_resolver *resolver, bool any_frame, struct pl_diag *diag)
{
	const struct pl_filter *filter = resolver->session->options.filter;
	int ret = pl_resolve_ip(resolver, NULL, diag);

	if (ret)
		return ret;
	ret = pl_narrows(&filter->narrowing) ? narrow(resolver, diag) : 1;
	if (ret > 0 && !any_frame)
		ret = takes_leaf(resolver);
	resolver->tally.kept += ret > 0;
	return ret;
}

/* Old versions of perf map the kernel from 0 on, so the mappings of the process count more. */
bool pl_address_is_in_kernel(const struct pl_resolver *resolver, u64 address)
{
	struct pl_moment moment = resolver->sampled->moment;

	if (!pl_process_mapping(&resolver->session->timeline.kernel, address, moment, NULL))
		return false;
	return !resolver->process || !pl_process_mapping(resolver->process, address, moment, NULL);
}

int pl_resolve_address(struct pl_resolver *resolver, u64 address, const struct pl_frame **frame,
		       struct pl_diag *diag)
{
	bool in_kernel = pl_address_is_in_kernel(resolver, address);
	u8 cpumode = in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	struct pl_space space = pl_space_of(resolver, cpumode, false);
	struct pl_link link;
	int err = pl_find_frame(resolver, &space, address, &link, diag);

	*frame = err ? NULL : pl_link_frame(resolver, &link);
	return err;
}
