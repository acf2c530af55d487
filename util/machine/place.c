// SPDX-License-Identifier: GPL-2.0-only
/* What JIT code lay at an address at a time, how sure that is, or why there was none. */
#include "util/machine/internal.h"

static void narrow_addresses(struct pl_span *span, const struct pl_span *to)
{
	span->start = max(span->start, to->start);
	span->end = min(span->end, to->end);
}

/* A question about one address of one process. */
struct query {
	const struct pl_code *code;
	const struct pl_process *process;
	const struct pl_layer *shared;	/* the code that its family has there; or NULL */
	u64 addr;
};

static const struct pl_layer *loads_of(const struct query *query, const struct pl_process *process)
{
	return &pl_code_of(query->code, process)->loads;
}

/* The first region at the address. An ancestor's counts if it came by @late after the fork. */
static const struct pl_region *first_region(const struct query *query, u64 late,
					    struct pl_span *span)
{
	const struct pl_process *process = query->process;
	const struct pl_region *first = NULL, *older;

	if (query->shared)
		first = pl_layer_first(query->shared, query->addr, span);
	first = first ?: pl_layer_first(loads_of(query, process), query->addr, span);
	for (; process->is_fork; process = process->before) {
		older = pl_layer_first(loads_of(query, process->before), query->addr, span);
		if (older && older->value &&
		    older->moment.time <= pl_add_saturating(process->born.time, late) &&
		    (!first || pl_moment_after(first->moment, older->moment)))
			first = older;
	}
	return first;
}

const struct pl_function *pl_code_first_function(const struct pl_code *code,
						 const struct pl_process *process, u64 addr,
						 struct pl_moment moment)
{
	struct query query = { .code = code, .process = process, .addr = addr };
	struct pl_span span = PL_WHOLE_SPAN;
	const struct pl_mapping *mapping;
	const struct pl_region *first;

	if (!pl_code_of(code, process)->dump)
		return NULL;
	/* In a file, the code was there and could run before it was logged. */
	mapping = pl_process_mapping(process, addr, moment, NULL);
	if (mapping && mapping->kind != PL_MAPPING_ANON)
		return NULL;
	query.shared = pl_code_shared(code, process, mapping);
	first = first_region(&query, UINT64_MAX, &span);
	return first ? first->value : NULL;
}

/* How far the recording's times are taken to be off from the estimate, one way or the other. */
struct slip {
	u64 early, late;
};

static struct pl_moment slipped(struct pl_moment moment, struct slip slip)
{
	if (slip.early) {
		moment.time = pl_sub_saturating(moment.time, slip.early);
		moment.offset = 0;
	} else if (slip.late) {
		moment.time = pl_add_saturating(moment.time, slip.late);
		moment.offset = UINT64_MAX;
	}
	return moment;
}

/* The latest region among the process's own, those that it inherited and those that it shares. */
static const struct pl_region *find_region(const struct query *query, struct pl_moment moment,
					   struct slip slip, struct pl_span *span)
{
	const struct pl_jit_source *dump = query->process->dump;
	const struct pl_process *heir = query->process;
	const struct pl_region *region, *other = NULL;
	struct pl_span inherited = PL_WHOLE_SPAN;

	moment = slipped(moment, slip);
	region = pl_layer_find(loads_of(query, heir), query->addr, moment, span);
	for (; !region && heir->is_fork; heir = heir->before)
		region = pl_layer_find(loads_of(query, heir->before), query->addr,
				       slipped(heir->born, slip), &inherited);
	narrow_addresses(span, &inherited);
	if (query->shared)
		other = pl_layer_find(query->shared, query->addr, moment, span);
	if (other && (!region || !pl_moment_after(region->moment, other->moment)))
		region = other;
	if (region || pl_jit_clock_is_exact(dump))
		return region;
	/* By a clock that is only estimated, "before the first load" means nothing. */
	region = first_region(query, dump->clock.late, span);
	return region && region->value ? region : NULL;
}

/* Whether another function would show, had the sample come as early or late as it may have. */
static bool is_in_doubt(const struct query *query, struct pl_moment moment, struct pl_place *place)
{
	const struct pl_jit_clock *clock = &place->function->source->clock;
	const struct slip earliest = { .early = clock->early }, latest = { .late = clock->late };
	struct pl_span early = PL_WHOLE_SPAN, late = PL_WHOLE_SPAN;
	const struct pl_region *first = find_region(query, moment, earliest, &early);
	const struct pl_region *last = find_region(query, moment, latest, &late);

	early.from = early.from ? pl_add_saturating(early.from, clock->early) : 0;
	early.until = pl_add_saturating(early.until, clock->early);
	late.from = pl_sub_saturating(late.from, clock->late);
	if (late.until != UINT64_MAX)
		late.until = pl_sub_saturating(late.until, clock->late);
	pl_span_narrow(&place->span, &early);
	pl_span_narrow(&place->span, &late);
	return (first && first->value && first->value != place->function) ||
	       (last && last->value && last->value != place->function);
}

static const struct pl_function *find_in_maps(const struct query *query, struct pl_span *span)
{
	for (const struct pl_process *process = query->process;; process = process->before) {
		const struct pl_layer *names = &pl_code_of(query->code, process)->map_names;
		const struct pl_region *region;

		region = pl_layer_find(names, query->addr, PL_END_OF_TIME, span);
		if (region)
			return region->value;
		if (!process->is_fork)
			return NULL;
	}
}

static enum pl_jit_status why_unnamed(const struct query *query, u64 time, struct pl_span *span)
{
	const struct pl_jit_source *dump = query->process->dump;
	const struct pl_region *first;
	u64 cut;

	if (!dump)
		return query->process->has_map ? PL_JIT_OUTSIDE : PL_JIT_NO_DUMP;
	first = first_region(query, 0, span);
	if (first && first->value && first->moment.time > time)
		return PL_JIT_BEFORE_LOAD;
	if (!dump->findings.of[PL_FINDING_CUT].count &&
	    !dump->findings.of[PL_FINDING_DAMAGED].count)
		return PL_JIT_OUTSIDE;
	cut = pl_timeline_jit_time(query->code->timeline, dump, dump->last_time);
	if (time < cut) {
		span->until = min(span->until, cut);
		return PL_JIT_OUTSIDE;
	}
	span->from = max(span->from, cut);
	return PL_JIT_CUT_DUMP;
}

void pl_timeline_find(const struct pl_timeline *timeline, const struct pl_process *process,
		      u64 addr, struct pl_moment moment, struct pl_place *place)
{
	struct query query = { .code = timeline->code, .process = process, .addr = addr };
	const struct pl_region *region = NULL;
	bool is_file;

	*place = (struct pl_place){ .span = PL_WHOLE_SPAN, .code = PL_WHOLE_SPAN };
	place->mapping = pl_process_mapping(process, addr, moment, &place->span);
	if (!process || process == &timeline->kernel)
		return;
	is_file = place->mapping && place->mapping->kind != PL_MAPPING_ANON;

	if (process->dump) {
		query.shared = pl_code_shared(query.code, process, place->mapping);
		region = find_region(&query, moment, (struct slip){}, &place->code);
		place->function = region ? region->value : NULL;
		if (query.shared)
			narrow_addresses(&place->code, &place->span);
	}
	if (!place->function && !is_file && process->has_map) {
		place->function = find_in_maps(&query, &place->code);
		narrow_addresses(&place->code, &place->span);
	}
	pl_span_narrow(&place->span, &place->code);

	if (place->function && place->function->source->is_map) {
		place->status = PL_JIT_FROM_MAP;
	} else if (place->function) {
		place->status = PL_JIT_FROM_DUMP;
		if (!pl_jit_clock_is_exact(place->function->source) &&
		    is_in_doubt(&query, moment, place))
			place->status = PL_JIT_IN_DOUBT;
	} else if (is_file) {
		if (place->mapping->kind == PL_MAPPING_INJECTED)
			place->status = PL_JIT_INJECTED;
	} else if (place->mapping || process->dump || process->has_map) {
		place->vacated = region && !region->moment.offset;
		if (place->vacated)
			narrow_addresses(&place->code, &place->span);
		place->status = why_unnamed(&query, moment.time, &place->span);
	}
}
