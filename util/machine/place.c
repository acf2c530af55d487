// SPDX-License-Identifier: GPL-2.0-only
/* What JIT code lay at an address at a time, how sure that is, or why there was none. */
#include "util/machine/internal.h"

#define MAX_REPEATED_LINES 8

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

/* The first region of @process itself at the address, leaving its ancestors aside. */
static const struct pl_region *first_own(const struct query *query,
					 const struct pl_process *process, struct pl_span *span)
{
	const struct pl_process_code *own = pl_code_of(query->code, process);
	const struct pl_region *first = pl_layer_first(&own->loads, query->addr, span), *common;

	if (!own->common)
		return first;
	common = pl_layer_first(own->common, query->addr, span);
	if (!common || common->moment.time >= own->common_until)
		return first;
	return first && pl_moment_after(common->moment, first->moment) ? first : common;
}

/* Of two regions, either of which may be NULL, the later one; @b if they tie. */
static const struct pl_region *later(const struct pl_region *a, const struct pl_region *b)
{
	return !b || (a && pl_moment_after(a->moment, b->moment)) ? a : b;
}

/* The region of @process itself that shows at @moment, leaving its ancestors aside. */
static const struct pl_region *find_own(const struct query *query, const struct pl_process *process,
					struct pl_moment moment, struct pl_span *span)
{
	const struct pl_process_code *own = pl_code_of(query->code, process);
	const struct pl_region *region = pl_layer_find(&own->loads, query->addr, moment, span);
	struct pl_span frozen = PL_WHOLE_SPAN;
	const struct pl_region *common;

	if (!own->common)
		return region;
	if (moment.time < own->common_until) {
		span->until = min(span->until, own->common_until);
		return later(pl_layer_find(own->common, query->addr, moment, span), region);
	}
	moment = (struct pl_moment){ .time = own->common_until - 1, .offset = UINT64_MAX };
	common = pl_layer_find(own->common, query->addr, moment, &frozen);
	narrow_addresses(span, &frozen);
	span->from = max(span->from, own->common_until);
	return later(common, region);
}

/* The first region at the address. An ancestor's counts if it came by @late after the fork. */
static const struct pl_region *first_region(const struct query *query, u64 late,
					    struct pl_span *span)
{
	const struct pl_process *process = query->process;
	const struct pl_region *first = NULL, *older;

	if (query->shared)
		first = pl_layer_first(query->shared, query->addr, span);
	first = first ?: first_own(query, process, span);
	for (; process->is_fork; process = process->before) {
		older = first_own(query, process->before, span);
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
	const struct pl_region *region;
	struct pl_span inherited = PL_WHOLE_SPAN;

	moment = slipped(moment, slip);
	region = find_own(query, heir, moment, span);
	for (; !region && heir->is_fork; heir = heir->before)
		region = find_own(query, heir->before, slipped(heir->born, slip), &inherited);
	narrow_addresses(span, &inherited);
	if (query->shared)
		region = later(region, pl_layer_find(query->shared, query->addr, moment, span));
	if (region || pl_jit_clock_is_exact(dump))
		return region;
	/* By a clock that is only estimated, "before the first load" means nothing. */
	region = first_region(query, dump->clock.late, span);
	return region && region->value ? region : NULL;
}

static const struct pl_function *function_at(const struct query *query, u64 time,
					     struct pl_span *span, u64 *loaded)
{
	const struct pl_layer *loads = &pl_code_of(query->code, query->process)->loads;
	struct pl_moment moment = { .time = time, .offset = UINT64_MAX };
	const struct pl_region *region = pl_layer_find(loads, query->addr, moment, span);

	if (!region)
		return NULL;
	*loaded = region->moment.time;
	return region->value;
}

/* Where no function lies at @time, finds the next, if a runtime that logs late may have run it. */
static const struct pl_function *find_logged_late(const struct query *query, u64 time,
						  struct pl_span *span)
{
	u64 lateness = pl_code_of(query->code, query->process)->lateness, loaded;
	const struct pl_function *function, *next = NULL;
	struct pl_span ahead = PL_WHOLE_SPAN;

	if (!lateness || !pl_jit_clock_is_exact(query->process->dump))
		return NULL;
	function = function_at(query, pl_add_saturating(time, lateness), &ahead, &loaded);
	ahead.from = pl_sub_saturating(ahead.from, lateness);
	if (ahead.until != UINT64_MAX)
		ahead.until -= lateness;
	pl_span_narrow(span, &ahead);
	while (function) {
		struct pl_span before = PL_WHOLE_SPAN;

		next = function;
		function = function_at(query, loaded - 1, &before, &loaded);
		narrow_addresses(span, &before);
	}
	return next;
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

/* Whether an earlier line of a map has another name for the address that @last names. */
static bool is_overlapped(const struct pl_layer *names, const struct pl_region *last, u64 addr,
			  struct pl_span *span)
{
	const struct pl_function *function = last->value;
	const struct pl_region *line = last;

	for (int i = 0; i < MAX_REPEATED_LINES; i++) {
		struct pl_moment before = { .offset = line->moment.offset - 1 };
		struct pl_span found = PL_WHOLE_SPAN;

		line = pl_layer_find(names, addr, before, &found);
		narrow_addresses(span, &found);
		if (!line)
			return false;
		if (((const struct pl_function *)line->value)->load != function->load)
			return true;
	}
	/* Behind so many repeats of one line, only the first is looked at. */
	line = pl_layer_first(names, addr, span);
	return ((const struct pl_function *)line->value)->load != function->load;
}

static void find_in_maps(const struct query *query, struct pl_place *place)
{
	const struct pl_process *process = query->process;
	struct pl_span span = PL_WHOLE_SPAN;
	const struct pl_layer *names;
	const struct pl_region *line;

	for (;; process = process->before) {
		names = &pl_code_of(query->code, process)->map_names;
		line = pl_layer_find(names, query->addr, PL_END_OF_TIME, &span);
		if (line || !process->is_fork)
			break;
	}
	narrow_addresses(&place->code, &span);
	narrow_addresses(&place->code, &place->span);
	if (!line)
		return;
	place->function = line->value;
	place->status = PL_JIT_FROM_MAP;
	if (is_overlapped(names, line, query->addr, &place->span))
		place->status = PL_JIT_MAP_GUESS;
}

/* .NET maps precompiled code from files that are not ELF. Only its dump names that code. */
static bool is_precompiled(const struct pl_process *process, const struct pl_mapping *mapping)
{
	return process->family->has_anon_code && pl_ends_with(mapping->name, ".dll");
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
		if (!place->function)
			place->function = find_logged_late(&query, moment.time, &place->code);
		if (query.shared)
			narrow_addresses(&place->code, &place->span);
	}
	if (!place->function && !is_file && process->has_map)
		find_in_maps(&query, place);
	pl_span_narrow(&place->span, &place->code);

	if (place->function && place->function->source->is_map)
		return;
	if (place->function) {
		place->status = PL_JIT_FROM_DUMP;
		if (!pl_jit_clock_is_exact(place->function->source) &&
		    is_in_doubt(&query, moment, place))
			place->status = PL_JIT_IN_DOUBT;
	} else if (is_file) {
		if (place->mapping->kind == PL_MAPPING_INJECTED)
			place->status = PL_JIT_INJECTED;
		else if (is_precompiled(process, place->mapping))
			place->status = why_unnamed(&query, moment.time, &place->span);
	} else if (place->mapping || process->dump || process->has_map) {
		place->vacated = region && !region->moment.offset;
		if (place->vacated)
			narrow_addresses(&place->code, &place->span);
		place->status = why_unnamed(&query, moment.time, &place->span);
	}
}
