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
	if (resolver->threads && resolver->cache)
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
	struct pl_tally *total;

	if (!resolver)
		return;
	total = &resolver->session->tally;
	pl_jit_account_add(&total->jit, &resolver->tally.jit);
	total->samples += resolver->tally.samples;
	total->unjoined += resolver->tally.unjoined;
	total->not_unwound += resolver->tally.not_unwound;
	pl_cut_stacks_add(&total->cuts, &resolver->tally.cuts);
	pl_unnamed_add(&resolver->session->unnamed, &resolver->unnamed);
	pl_unnamed_free(&resolver->unnamed);
	pl_namer_free(&resolver->namer);
	pl_sample_unwinder_free(resolver->unwinder);
	pl_vec_free(&resolver->chain);
	pl_vec_free(&resolver->addresses);
	free(resolver->threads);
	pl_frame_cache_free(resolver->cache);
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
	if (!pl_ranges_hold(&filter->times, id->time) || !pl_ranges_hold(&filter->cpus, id->cpu))
		return PL_SAMPLE_OUTSIDE;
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
	if (unlikely(pl_jit_is_loss(leaf->status)) && !resolver->session->tally.is_closed)
		pl_count_jit_loss(resolver->session->attachment, resolver->process, leaf->status);
	resolver->tally.jit.samples[leaf->status]++;
	if (!(leaf->flags & PL_LINK_NAMED) && leaf->status <= PL_JIT_INJECTED &&
	    !resolver->session->tally.is_closed)
		pl_unnamed_count(&resolver->unnamed, pl_link_frame(resolver, leaf));
	return 0;
}

int pl_resolve_address(struct pl_resolver *resolver, u64 address, const struct pl_frame **frame,
		       struct pl_diag *diag)
{
	bool in_kernel = pl_process_mapping(&resolver->session->timeline.kernel, address,
					    resolver->sampled->moment, NULL);
	u8 cpumode = in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	struct pl_space space = pl_space_of(resolver, cpumode, false);
	struct pl_link link;
	int err = pl_find_frame(resolver, &space, address, &link, diag);

	*frame = err ? NULL : pl_link_frame(resolver, &link);
	return err;
}
