// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/hash.h"
#include "util/data/pass.h"
#include "util/inject/hits.h"
#include "util/profile/unwind.h"

#define RECENT_BITS	12
/* Addresses that differ only in so many low bits mostly lie in one mapping, and share an entry. */
#define GRANULE_BITS	16
#define MAX_UNWOUND	8192	/* a dump of 64 KiB holds no more frames */

/* Whatever @process has mapped within the span is marked already. */
struct recent {
	const struct pl_process *process;
	struct pl_span span;
};

struct worker {
	struct pl_sample_unwinder *unwinder;
	PL_VEC(u64) addresses;
	s32 pid;		/* of the last sample */
	struct recent of_pid;
	struct recent recent[1 << RECENT_BITS];
};

struct hits {
	const struct pl_timeline *timeline;
	struct pl_map_dsos *dsos;
	bool *is_hit;
	PL_PER_WORKER(struct worker) workers;
};

/* A thread at a moment. */
struct visit {
	const struct hits *hits;
	struct worker *worker;
	const struct pl_process *process;	/* or NULL */
	struct pl_moment moment;
};

static void look_up(const struct visit *visit, struct recent *recent, u64 address)
{
	const struct pl_timeline *timeline = visit->hits->timeline;
	const struct pl_mapping *mapping;

	*recent = (struct recent){ .process = visit->process, .span = PL_WHOLE_SPAN };
	mapping = pl_process_mapping(visit->process, address, visit->moment, &recent->span);
	if (!mapping)
		mapping = pl_process_mapping(&timeline->kernel, address, visit->moment,
					     &recent->span);
	if (mapping)
		__atomic_store_n(&visit->hits->is_hit[mapping - timeline->mappings.at], true,
				 __ATOMIC_RELAXED);
}

/* Returns the span within which other addresses need no marking. */
static inline const struct pl_span *mark(const struct visit *visit, u64 address)
{
	u64 hash = pl_hash_word((uintptr_t)visit->process, address >> GRANULE_BITS);
	struct recent *recent = &visit->worker->recent[hash >> (64 - RECENT_BITS)];

	if (unlikely(recent->process != visit->process ||
		     !pl_span_holds(&recent->span, address, visit->moment.time)))
		look_up(visit, recent, address);
	return &recent->span;
}

static void mark_chain(const struct visit *visit, struct pl_words chain)
{
	u64 start = 0, size = 0;

	for (u32 i = 0; i < chain.nr; i++) {
		u64 address = pl_word(&chain, i);
		const struct pl_span *span;

		if (address - start < size || address >= PERF_CONTEXT_MAX)
			continue;
		span = mark(visit, address);
		start = span->start;
		size = span->end - span->start;
	}
}

static int mark_unwound(const struct visit *visit, const struct pl_event *event,
			const struct pl_sample *sample, struct pl_diag *diag)
{
	struct worker *worker = visit->worker;
	int nr;

	if (!worker->unwinder)
		worker->unwinder = pl_sample_unwinder_new(visit->hits->timeline, visit->hits->dsos);
	if (!worker->unwinder || pl_vec_reserve(&worker->addresses, MAX_UNWOUND))
		return -ENOMEM;
	nr = pl_sample_unwind(worker->unwinder, event, sample, visit->moment, worker->addresses.at,
			      MAX_UNWOUND, diag);
	for (int i = 0; i < nr; i++)
		mark(visit, worker->addresses.at[i]);
	return min(nr, 0);
}

static struct visit start_visit(const struct hits *hits, unsigned int number,
				const struct pl_sample_id *id, const struct pl_record *record)
{
	struct worker *worker = pl_per_worker(&hits->workers, number);
	struct pl_moment moment = pl_timeline_moment(hits->timeline, id->time, record->offset);
	struct recent *last = &worker->of_pid;

	if (worker->pid != id->pid || !pl_span_holds(&last->span, 0, moment.time)) {
		worker->pid = id->pid;
		last->span = PL_WHOLE_SPAN;
		last->process = pl_timeline_process(hits->timeline, id->pid, moment, &last->span);
	}
	return (struct visit){
		.hits = hits,
		.worker = worker,
		.process = last->process,
		.moment = moment,
	};
}

static int mark_sample(const struct hits *hits, unsigned int worker, const struct pl_record *record,
		       struct pl_diag *diag)
{
	const struct pl_event *event;
	struct pl_sample sample;
	struct visit visit;
	u64 type;
	int err = pl_recording_sample(hits->timeline->rec, record, &event, &sample, diag);

	if (err)
		return err;
	visit = start_visit(hits, worker, &sample.id, record);
	type = event->attr.sample_type;
	if (type & PERF_SAMPLE_IP)
		mark(&visit, sample.ip);
	if (type & PERF_SAMPLE_ADDR)
		mark(&visit, sample.addr);
	mark_chain(&visit, sample.callchain);
	/* A branch is three words: from where, to where, and flags. */
	for (u32 i = 0; (type & PERF_SAMPLE_BRANCH_STACK) && i < sample.branches.nr; i++) {
		mark(&visit, pl_word(&sample.branches.entries, 3 * i));
		mark(&visit, pl_word(&sample.branches.entries, 3 * i + 1));
	}
	return pl_event_dumps_stack(event) ? mark_unwound(&visit, event, &sample, diag) : 0;
}

static int mark_record(void *context, unsigned int worker, const struct pl_record *record,
		       struct pl_diag *diag)
{
	const struct hits *hits = context;
	struct pl_body body;
	struct visit visit;
	int err;

	if (record->type == PERF_RECORD_SAMPLE)
		return mark_sample(hits, worker, record, diag);
	if (record->type != PERF_RECORD_CALLCHAIN_DEFERRED)
		return 0;
	err = pl_recording_body(hits->timeline->rec, record, NULL, &body, diag);
	if (err)
		return err;
	visit = start_visit(hits, worker, &body.id, record);
	mark_chain(&visit, body.deferred.ips);
	return 0;
}

static bool has_trace(const struct pl_recording *rec)
{
	return rec->aux_type || (pl_evlist_sample_types(&rec->header.evlist) & PERF_SAMPLE_AUX);
}

int pl_find_hits(bool **is_hit, const struct pl_timeline *timeline, struct pl_map_dsos *dsos,
		 struct pl_diag *diag)
{
	static const struct pl_pass pass = {
		.stage = "finding the sampled files",
		.record = mark_record,
	};
	struct hits hits = { .timeline = timeline, .dsos = dsos };
	int err;

	hits.is_hit = calloc(timeline->mappings.nr + 1, sizeof(*hits.is_hit));
	*is_hit = hits.is_hit;
	if (!hits.is_hit)
		return -ENOMEM;
	if (has_trace(timeline->rec)) {
		memset(hits.is_hit, true, timeline->mappings.nr);
		return 0;
	}
	err = pl_per_worker_alloc(&hits.workers);
	err = err ?: pl_pass_in_file_order(timeline->rec, &pass, &hits, diag);
	pl_for_each_worker(worker, &hits.workers) {
		pl_sample_unwinder_free(worker->unwinder);
		pl_vec_free(&worker->addresses);
	}
	pl_per_worker_free(&hits.workers);
	return err;
}
