// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"
#include "util/profile/frame-cache.h"
#include "util/profile/unwind.h"

#define THREAD_BITS 8

/* It holds over the times [from, until). */
struct pl_recent_thread {
	s32 pid, tid;
	u64 from, until;
	const char *comm;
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
	pl_frame_cache_free(resolver->cache);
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

int pl_resolve_ip(struct pl_resolver *resolver, const struct pl_frame **frame, struct pl_diag *diag)
{
	struct pl_space space = pl_space_of(resolver, resolver->sampled->cpumode, false);
	struct pl_link *leaf = &resolver->leaf;
	int err = pl_find_frame(resolver, &space, resolver->sampled->sample->ip, leaf, diag);

	if (err)
		return err;
	*frame = leaf->frame;
	resolver->tally.samples++;
	if (unlikely(pl_jit_is_loss(leaf->status)) && !resolver->session->tally.is_closed)
		pl_count_jit_loss(resolver->session->attachment, resolver->process, leaf->status);
	resolver->tally.jit.samples[leaf->status]++;
	resolver->tally.unnamed += !leaf->is_named && leaf->status <= PL_JIT_INJECTED;
	return 0;
}

int pl_resolve_address(struct pl_resolver *resolver, u64 address, const struct pl_frame **frame,
		       struct pl_diag *diag)
{
	bool in_kernel = pl_process_mapping(&resolver->session->timeline.kernel, address,
					    resolver->sampled->moment, NULL);
	u8 cpumode = in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	struct pl_space space = pl_space_of(resolver, cpumode, false);
	struct pl_link link = {};
	int err = pl_find_frame(resolver, &space, address, &link, diag);

	*frame = link.frame;
	return err;
}
