// SPDX-License-Identifier: GPL-2.0-only
/* Relating a dump's clock to the recording's. */
#include "util/attach/internal.h"
#include "util/auxtrace/auxtrace.h"
#include "util/base/warnings.h"
#include "util/base/workers.h"
#include "util/data/walk.h"
#include "util/jitdump/stored.h"
#include "util/machine/code.h"

/* The offset, recording minus dump, lies in [least, most]. */
struct bounds {
	const struct pl_jit_source *source;
	s64 least, most;
};

struct evidence {
	const struct pl_timeline *timeline;
	/*
	 * It is built with the offsets so far: 0, or the last epoch's. The bounds do not build on
	 * those, since they come from the dump's own times.
	 */
	struct pl_code *code;
	PL_PER_WORKER(struct pl_table) bounds;
};

static bool is_monotonic(const struct pl_evlist *evlist)
{
	pl_vec_for_each(event, &evlist->events) {
		if (!pl_attr_has(&(*event)->attr, PL_ATTR_USE_CLOCKID) ||
		    (*event)->attr.clockid != PERF_CLOCK_MONOTONIC)
			return false;
	}
	return true;
}

static bool has_perf_clock(const struct pl_evlist *evlist)
{
	return !pl_attr_has(&evlist->events.at[0]->attr, PL_ATTR_USE_CLOCKID);
}

static u64 first_sample_time(const struct pl_recording *rec)
{
	struct pl_diag ignored = {};
	struct pl_record record;
	struct pl_sample sample;
	PL_SCOPED_WALK(walk);

	pl_walk_start(&walk, rec->flat, rec->start, rec->end, rec->header.swap);
	while (rec->nr_samples && pl_walk_next(&walk, &record, &ignored) > 0) {
		if (record.type == PERF_RECORD_SAMPLE)
			return pl_recording_sample(rec, &record, NULL, &sample, &ignored) ? 0 :
			       sample.id.time;
	}
	return 0;
}

enum pl_jit_clock_kind pl_jit_clock_kind(const struct pl_timeline *timeline,
					 const struct pl_jit_source *source, u64 announced)
{
	const struct pl_evlist *evlist = &timeline->rec->header.evlist;
	u64 time = announced ? source->first_time : source->last_time, anchor;
	enum pl_jit_clock_kind in_nanoseconds;

	if (!timeline->is_timed || source->is_map)
		return PL_CLOCK_NONE;
	in_nanoseconds = is_monotonic(evlist) ? PL_CLOCK_SAME : PL_CLOCK_ESTIMATED;
	if (!(source->header.flags & JITDUMP_FLAG_ARCH_TIMESTAMP))
		return in_nanoseconds;

	/* Some set the flag on nanoseconds: believe the reading that lands near the recording. */
	anchor = announced ?: first_sample_time(timeline->rec);
	if (timeline->time_conv.mult &&
	    (!anchor || pl_distance(pl_time_conv_apply(&timeline->time_conv, time), anchor) <=
			pl_distance(time, anchor)))
		return PL_CLOCK_COUNTER;
	if (timeline->time_conv.mult || pl_distance(time, anchor) < max(anchor / 8, 1000000000))
		return in_nanoseconds;
	return PL_CLOCK_NONE;
}

static int bound(struct pl_table *table, const struct pl_jit_source *source, s64 least, s64 most)
{
	size_t nr = table->nr;
	struct bounds *bounds = pl_table_add(table, &source);

	if (!bounds)
		return -ENOMEM;
	bounds->least = table->nr > nr ? least : max(bounds->least, least);
	bounds->most = table->nr > nr ? most : min(bounds->most, most);
	return 0;
}

/* No code runs before the first load at its address. */
static int weigh_address(struct evidence *evidence, unsigned int worker, s32 pid, u64 ip,
			 struct pl_moment moment)
{
	const struct pl_process *process = pl_timeline_process(evidence->timeline, pid, moment,
							       NULL);
	const struct pl_function *function;

	if (!process)
		return 0;
	function = pl_code_first_function(evidence->code, process, ip, moment);
	if (!function)
		return 0;
	return bound(pl_per_worker(&evidence->bounds, worker), function->source, INT64_MIN,
		     moment.time - function->time);
}

static int weigh_sample(void *context, unsigned int worker, const struct pl_record *record,
			struct pl_diag *diag)
{
	const struct pl_timeline *timeline = ((struct evidence *)context)->timeline;
	struct pl_sample sample;

	/* The command's own pass reports a damaged sample, after using those before it. */
	if (record->type != PERF_RECORD_SAMPLE ||
	    pl_recording_sample(timeline->rec, record, NULL, &sample, diag))
		return 0;
	return weigh_address(context, worker, sample.id.pid, sample.ip,
			     pl_timeline_moment(timeline, sample.id.time, record->offset));
}

static int weigh_op(void *context, unsigned int worker, const struct pl_traced_op *op,
		    struct pl_diag *diag)
{
	return weigh_address(context, worker, op->pid, op->ip, op->moment);
}

/* A process announces its dump before it loads anything, and loads nothing once it has ended. */
static int weigh_owner(struct pl_table *bounds, const struct pl_timeline *timeline,
		       const struct pl_jit_owner *owner)
{
	const struct pl_jit_source *source = owner->source;
	u64 start = pl_jit_announced(timeline, owner) ?: owner->process->born.time, last = 0;
	bool has_ended = owner->process->ended != UINT64_MAX;

	/* Its children may write on after it. */
	pl_vec_for_each(function, &source->functions) {
		if (function->pid == (s32)source->header.pid)
			last = max(last, function->time);
	}
	return bound(bounds, source, start ? (s64)(start - source->first_time) : INT64_MIN,
		     has_ended && last ? (s64)(owner->process->ended - last) : INT64_MAX);
}

static void estimate(struct pl_jit_clock *clock, const struct bounds *bounds, bool near_zero)
{
	/* They cross if a runtime logs code after it has begun to run, or the clocks drift. */
	s64 least = min(bounds->least, bounds->most), most = max(bounds->least, bounds->most);

	if (least != INT64_MIN)
		clock->offset = most == INT64_MAX ? least : least + (s64)(((u64)most - least) / 2);
	else if (most != INT64_MAX)
		clock->offset = near_zero ? min(most, 0) : most;
	clock->early = most == INT64_MAX ? UINT64_MAX : (u64)most - clock->offset;
	clock->late = least == INT64_MIN ? UINT64_MAX : (u64)clock->offset - least;
}

/* Fills @all with the bounds that the samples and the hardware trace give. */
static int weigh_samples(const struct pl_attachment *attachment, struct pl_table *all,
			 struct pl_diag *diag)
{
	const struct pl_trace_pass pass = {
		.base = { .stage = "relating the clocks", .record = weigh_sample },
		.op = weigh_op,
	};
	struct evidence evidence = { .timeline = attachment->timeline };
	int err = pl_per_worker_alloc(&evidence.bounds);
	struct pl_trace *trace = NULL;

	pl_for_each_worker(bounds, &evidence.bounds)
		*bounds = PL_TABLE(struct bounds, source);
	err = err ?: pl_code_build(&evidence.code, evidence.timeline, attachment->owners.at,
				   attachment->owners.nr, PL_CODE_STAYS);
	err = err ?: pl_trace_open(&trace, evidence.timeline, diag);
	err = err ?: pl_pass_in_file_order(evidence.timeline->rec, &pass.base, &evidence, diag);
	err = err ?: pl_trace_run(trace, &pass, &evidence, diag);
	pl_trace_free(trace);
	pl_for_each_worker(bounds, &evidence.bounds) {
		pl_table_for_each(struct bounds, found, bounds)
			err = err ?: bound(all, found->source, found->least, found->most);
		pl_table_free(bounds);
	}
	pl_per_worker_free(&evidence.bounds);
	pl_code_free(evidence.code);
	return err;
}

/* A source that the recording carries has kept its estimate. */
static bool needs_estimate(const struct pl_jit_source *source)
{
	return source->clock.kind == PL_CLOCK_ESTIMATED && !pl_jit_source_is_stored(source);
}

static int estimate_offsets(struct pl_attachment *attachment, struct pl_diag *diag)
{
	const struct pl_timeline *timeline = attachment->timeline;
	struct pl_table all = PL_TABLE(struct bounds, source);
	int err = weigh_samples(attachment, &all, diag);

	pl_vec_for_each(owner, &attachment->owners)
		err = err ?: weigh_owner(&all, timeline, owner);
	pl_vec_for_each(entry, &attachment->sources) {
		const struct pl_jit_source *source = *entry;

		/* The perf clock and CLOCK_MONOTONIC both start near boot. */
		if (!err && needs_estimate(source))
			estimate(&(*entry)->clock, pl_table_find(&all, &source),
				 has_perf_clock(&timeline->rec->header.evlist));
	}
	pl_table_free(&all);
	return err;
}

#define BY_LAST_FUNCTION "so the last function at each address names all its samples; "
#define NOT_ITS_CLOCK	 "the samples were not recorded on the dump's clock, "
#define USE_MONO	 "record with -k mono"
#define NOT_CONVERTED	 "its times are TSC counts, which the recording cannot convert, "

const char *pl_clock_fault(const struct pl_timeline *timeline, const struct pl_jit_source *source)
{
	if (source->clock.kind == PL_CLOCK_ESTIMATED)
		return NOT_ITS_CLOCK
		       "so those at reused addresses are placed by an estimate; " USE_MONO;
	if (!timeline->is_timed)
		return "the samples have no times, " BY_LAST_FUNCTION "record with -k mono -T";
	if (has_perf_clock(&timeline->rec->header.evlist))
		return NOT_CONVERTED BY_LAST_FUNCTION
		       "have the runtime use the monotonic clock, and record with -k mono";
	return NOT_CONVERTED BY_LAST_FUNCTION "record without -k";
}

static void warn_of_clock(const struct pl_attachment *attachment,
			  const struct pl_jit_source *source, struct pl_diag *diag)
{
	if (source && attachment->is_exhaustive)
		pl_warn(diag, PL_WARN_DUMP_CLOCK, "%s: %s", source->path,
			pl_clock_fault(attachment->timeline, source));
}

int pl_relate_clocks(struct pl_attachment *attachment, struct pl_diag *diag)
{
	const struct pl_jit_source *estimated = NULL, *unrelated = NULL;
	bool any_needs_estimate = false;

	pl_vec_for_each(entry, &attachment->sources) {
		struct pl_jit_source *source = *entry;
		enum pl_jit_clock_kind kind = source->clock.kind;

		if (source->is_map || !source->functions.nr)
			continue;
		if (kind == PL_CLOCK_NONE) {
			source->clock.early = UINT64_MAX;
			unrelated = source;
		} else if (kind != PL_CLOCK_COUNTER &&
			   source->header.flags == JITDUMP_FLAG_ARCH_TIMESTAMP) {
			pl_findings_add_once(&source->findings, PL_FINDING_FALSE_TSC,
					     offsetof(struct jitdump_wire_header, flags));
		}
		if (kind == PL_CLOCK_ESTIMATED)
			estimated = source;
		any_needs_estimate |= needs_estimate(source);
	}
	warn_of_clock(attachment, unrelated, diag);
	warn_of_clock(attachment, estimated, diag);
	return any_needs_estimate ? estimate_offsets(attachment, diag) : 0;
}
