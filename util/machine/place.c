// SPDX-License-Identifier: GPL-2.0-only
/* What JIT code lay at an address at a time, how sure that is, or why there was none. */
#include "util/machine/code.h"

static void narrow_addresses(struct pl_span *span, const struct pl_span *to)
{
	span->start = max(span->start, to->start);
	span->end = min(span->end, to->end);
}

/* An ancestor's counts too, unless it came more than @late after the fork. */
static const struct pl_stroke *first_stroke(const struct pl_process *process,
					    const struct pl_layer *shared, u64 addr, u64 late,
					    struct pl_span *span)
{
	const struct pl_stroke *first = shared ? pl_layer_first(shared, addr, span) : NULL;

	first = first ?: pl_layer_first(&process->code, addr, span);
	for (; process->is_fork; process = process->before) {
		const struct pl_stroke *older = pl_layer_first(&process->before->code, addr, span);

		if (older && older->value &&
		    older->moment.time <= pl_add_saturating(process->born.time, late) &&
		    (!first || pl_moment_after(first->moment, older->moment)))
			first = older;
	}
	return first;
}

const struct pl_function *pl_timeline_first_function(const struct pl_timeline *timeline,
						     const struct pl_process *process, u64 addr,
						     struct pl_moment moment)
{
	const struct pl_mapping *mapping = pl_process_mapping(process, addr, moment, NULL);
	struct pl_span span = PL_WHOLE_SPAN;
	const struct pl_stroke *first;

	/* In a file, the code was there and could run before it was logged. */
	if (mapping && mapping->kind != PL_MAPPING_ANON)
		return NULL;
	first = first_stroke(process, pl_shared_code(timeline, process, mapping), addr,
			     UINT64_MAX, &span);
	return first ? first->value : NULL;
}

/* How far the recording's times are taken to be off from the estimate, one way or the other. */
struct slip {
	u64 early, late;
};

static struct pl_moment slipped(struct pl_moment moment, struct slip slip)
{
	if (slip.early)
		return (struct pl_moment){ pl_sub_saturating(moment.time, slip.early), 0 };
	if (slip.late)
		return (struct pl_moment){ pl_add_saturating(moment.time, slip.late), UINT64_MAX };
	return moment;
}

/* The latest stroke among the process's own, those that it inherited and those that it shares. */
static const struct pl_stroke *find_stroke(const struct pl_process *process,
					   const struct pl_layer *shared, u64 addr,
					   struct pl_moment moment, struct slip slip,
					   struct pl_span *span)
{
	const struct pl_stroke *stroke, *other;
	const struct pl_process *heir = process;
	struct pl_span inherited = PL_WHOLE_SPAN;

	moment = slipped(moment, slip);
	stroke = pl_layer_find(&process->code, addr, moment, span);
	for (; !stroke && heir->is_fork; heir = heir->before)
		stroke = pl_layer_find(&heir->before->code, addr, slipped(heir->born, slip),
				       &inherited);
	narrow_addresses(span, &inherited);
	other = shared ? pl_layer_find(shared, addr, moment, span) : NULL;
	if (other && (!stroke || !pl_moment_after(stroke->moment, other->moment)))
		stroke = other;
	if (stroke || !process->dump || pl_jit_clock_is_exact(process->dump))
		return stroke;
	/* By a clock that is only estimated, "before the first load" means nothing. */
	stroke = first_stroke(process, shared, addr, process->dump->clock.late, span);
	return stroke && stroke->value ? stroke : NULL;
}

/* Whether another function would show, had the sample come as early or late as it may have. */
static bool is_in_doubt(const struct pl_process *process, const struct pl_layer *shared, u64 addr,
			struct pl_moment moment, struct pl_place *place)
{
	const struct pl_jit_clock *clock = &place->function->source->clock;
	const struct slip earliest = { .early = clock->early }, latest = { .late = clock->late };
	struct pl_span early = PL_WHOLE_SPAN, late = PL_WHOLE_SPAN;
	const struct pl_stroke *first = find_stroke(process, shared, addr, moment, earliest,
						    &early);
	const struct pl_stroke *last = find_stroke(process, shared, addr, moment, latest, &late);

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

static const struct pl_function *find_in_maps(const struct pl_process *process, u64 addr,
					      struct pl_span *span)
{
	for (;; process = process->before) {
		const struct pl_stroke *stroke = pl_layer_find(&process->map_names, addr,
							       PL_END_OF_TIME, span);

		if (stroke || !process->is_fork)
			return stroke ? stroke->value : NULL;
	}
}

static enum pl_jit_status why_unnamed(const struct pl_timeline *timeline,
				      const struct pl_process *process,
				      const struct pl_layer *shared, u64 addr, u64 time,
				      struct pl_span *span)
{
	const struct pl_jit_source *dump = process->dump;
	const struct pl_stroke *first = first_stroke(process, shared, addr, 0, span);
	u64 cut;

	if (!dump)
		return process->has_map ? PL_JIT_OUTSIDE : PL_JIT_NO_DUMP;
	if (first && first->value && first->moment.time > time)
		return PL_JIT_BEFORE_LOAD;
	if (!dump->findings.of[PL_FINDING_CUT].count &&
	    !dump->findings.of[PL_FINDING_DAMAGED].count)
		return PL_JIT_OUTSIDE;
	cut = pl_timeline_jit_time(timeline, dump, dump->last_time);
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
	const struct pl_stroke *stroke = NULL;
	const struct pl_layer *shared = NULL;
	bool is_file;

	*place = (struct pl_place){ .span = PL_WHOLE_SPAN, .code = PL_WHOLE_SPAN };
	place->mapping = pl_process_mapping(process, addr, moment, &place->span);
	if (!process || process == &timeline->kernel)
		return;
	is_file = place->mapping && place->mapping->kind != PL_MAPPING_ANON;

	if (process->dump) {
		shared = pl_shared_code(timeline, process, place->mapping);
		stroke = find_stroke(process, shared, addr, moment, (struct slip){}, &place->code);
		place->function = stroke ? stroke->value : NULL;
		if (shared)
			narrow_addresses(&place->code, &place->span);
	}
	if (!place->function && !is_file && process->has_map) {
		place->function = find_in_maps(process, addr, &place->code);
		narrow_addresses(&place->code, &place->span);
	}
	pl_span_narrow(&place->span, &place->code);

	if (place->function && place->function->source->is_map) {
		place->status = PL_JIT_FROM_MAP;
	} else if (place->function) {
		place->status = !pl_jit_clock_is_exact(place->function->source) &&
				is_in_doubt(process, shared, addr, moment, place) ?
				PL_JIT_IN_DOUBT : PL_JIT_FROM_DUMP;
	} else if (is_file) {
		place->status = place->mapping->kind == PL_MAPPING_INJECTED ? PL_JIT_INJECTED :
									      PL_JIT_NOT;
	} else if (place->mapping || process->dump || process->has_map) {
		place->vacated = stroke && !stroke->moment.offset;
		if (place->vacated)
			narrow_addresses(&place->code, &place->span);
		place->status = why_unnamed(timeline, process, shared, addr, moment.time,
					    &place->span);
	}
}
