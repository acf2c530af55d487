// SPDX-License-Identifier: GPL-2.0-only
/*
 * JIT code in the timeline. It has layers of its own, so that anonymous
 * mappings do not hide it. A stroke without a function ends what it covers:
 * a file was mapped there, or the code moved away.
 */
#include "util/machine/code.h"

/* Code in memory that a family of processes shares, whichever of them compiled it. */
struct shared_code {
	struct shared_key {
		u64 family, ino;
	} key;
	struct pl_layer layer;
};

static bool may_be_shared_code(const struct pl_mapping *mapping)
{
	return mapping && mapping->is_shared && mapping->kind == PL_MAPPING_ANON;
}

static const struct pl_layer *shared_layer(const struct pl_timeline *timeline,
					   const struct pl_process *process,
					   const struct pl_mapping *mapping)
{
	const struct shared_code *shared;

	if (!may_be_shared_code(mapping))
		return NULL;
	shared = pl_table_find(&timeline->shared_code,
			       &(struct shared_key){ process->family->index, mapping->ino });
	return shared ? &shared->layer : NULL;
}

/* After a fork, parent and child may both write to one dump. */
static struct pl_process *find_loader(const struct pl_timeline *timeline,
				      const struct pl_jit_owner *owner, s32 pid,
				      struct pl_moment moment)
{
	struct pl_span span = PL_WHOLE_SPAN;
	const struct pl_process *process;

	if (pid == (s32)owner->source->header.pid)
		return owner->process;
	process = pl_timeline_process(timeline, pid, moment, &span);
	/* An estimate may put a child's load before its fork. */
	if (!process && !pl_jit_clock_is_exact(owner->source))
		process = pl_timeline_process(timeline, pid,
					      (struct pl_moment){ span.until, UINT64_MAX }, NULL);
	if (!process || process->family != owner->process->family)
		return owner->process;
	return timeline->processes.at[process->index];
}

static struct pl_layer *layer_for(struct pl_timeline *timeline, struct pl_process *loader,
				  u64 addr, struct pl_moment moment)
{
	const struct pl_mapping *mapping;
	struct shared_code *shared;

	loader->has_code = true;
	if (!loader->family->has_shared_code)
		return &loader->code;
	mapping = pl_process_mapping(loader, addr, moment, NULL);
	if (!may_be_shared_code(mapping))
		return &loader->code;
	shared = pl_table_add(&timeline->shared_code,
			      &(struct shared_key){ loader->family->index, mapping->ino });
	return shared ? &shared->layer : NULL;
}

static struct pl_moment load_moment(const struct pl_timeline *timeline,
				    const struct pl_jit_owner *owner,
				    const struct pl_function *function)
{
	struct pl_moment earliest = owner->marker ? owner->marker->moment : owner->process->born;
	struct pl_moment moment = {};

	if (owner->source->clock.kind == PL_CLOCK_NONE)
		return earliest;
	moment.time = pl_timeline_jit_time(timeline, owner->source, function->time);
	/* What was mapped when perf attached has time 0, and must stay below every load. */
	moment.time = max(moment.time, 1);
	return moment;
}

/*
 * If perf attached after a fork, both sides own the dump, and nothing says that
 * they are kin. Whether the other side loaded @function, into memory of its own.
 */
static bool is_private_to_other(const struct pl_timeline *timeline,
				const struct pl_jit_owner *owner,
				const struct pl_function *function, struct pl_moment moment)
{
	const struct pl_process *other = pl_timeline_process(timeline, function->pid, moment, NULL);

	return other && other->family != owner->process->family && other->dump == owner->source &&
	       !may_be_shared_code(pl_process_mapping(owner->process, function->addr, moment,
						      NULL));
}

static int paint_dump(struct pl_timeline *timeline, const struct pl_jit_owner *owner)
{
	struct pl_layer *own = &owner->process->code;
	bool has_loaded = false;	/* from then on, the owner inherits nothing */

	if (pl_vec_reserve(&own->strokes, own->strokes.nr + owner->source->functions.nr +
			   owner->process->mappings.strokes.nr))
		return -ENOMEM;
	pl_vec_for_each(function, &owner->source->functions) {
		struct pl_moment moment = load_moment(timeline, owner, function);
		struct pl_process *loader = find_loader(timeline, owner, function->pid, moment);
		u64 old = function->moved_from, new = function->addr;
		struct pl_layer *layer;

		if (function->pid == owner->process->pid)
			has_loaded = true;
		else if (has_loaded && is_private_to_other(timeline, owner, function, moment))
			continue;
		/* By an estimated clock, a sample at the old address may be from before the move. */
		if (old && pl_jit_clock_is_exact(owner->source)) {
			layer = layer_for(timeline, loader, old, moment);
			if (!layer ||
			    pl_layer_paint(layer, old, old + function->size, moment, NULL))
				return -ENOMEM;
		}
		layer = layer_for(timeline, loader, new, moment);
		if (!layer || pl_layer_paint(layer, new, new + function->size, moment, function))
			return -ENOMEM;
	}
	return 0;
}

/* A map has no times: a later line simply wins. */
static int paint_map(const struct pl_jit_owner *owner)
{
	owner->process->has_map = true;
	pl_vec_for_each(function, &owner->source->functions) {
		if (pl_layer_paint(&owner->process->map_names, function->addr,
				   function->addr + function->size, (struct pl_moment){}, function))
			return -ENOMEM;
	}
	return 0;
}

static int paint_endings(struct pl_process *process)
{
	pl_vec_for_each(stroke, &process->mappings.strokes) {
		const struct pl_mapping *mapping = stroke->value;
		struct pl_moment before = { stroke->moment.time, stroke->moment.offset - 1 };

		/* mprotect() reports a file again, but leaves its code in place. */
		if (mapping->kind == PL_MAPPING_ANON ||
		    (mapping->kind == PL_MAPPING_FILE &&
		     pl_mapping_continues(mapping, pl_process_mapping(process, stroke->start,
								      before, NULL))))
			continue;
		if (pl_layer_paint(&process->code, stroke->start, stroke->end, stroke->moment,
				   NULL))
			return -ENOMEM;
	}
	return 0;
}

int pl_timeline_paint_code(struct pl_timeline *timeline, bool endings)
{
	int err = 0;

	pl_timeline_erase_code(timeline);
	pl_vec_for_each(mapping, &timeline->mappings) {
		if (may_be_shared_code(mapping) && mapping->process && mapping->process->family)
			mapping->process->family->has_shared_code = true;
	}
	pl_vec_for_each(owner, &timeline->owners) {
		if (!owner->source->is_map)
			owner->process->dump = owner->source;
	}
	pl_vec_for_each(owner, &timeline->owners)
		err = err ?: owner->source->is_map ? paint_map(owner) : paint_dump(timeline, owner);
	pl_vec_for_each(entry, &timeline->processes) {
		struct pl_process *process = *entry;

		if (process->is_fork) {
			process->dump = process->dump ?: process->before->dump;
			process->has_code |= process->before->has_code;
			process->has_map |= process->before->has_map;
		}
		if (!err && process->has_code && endings)
			err = paint_endings(process);
		err = err ?: pl_layer_seal(&process->code) ?: pl_layer_seal(&process->map_names);
	}
	pl_table_for_each(struct shared_code, shared, &timeline->shared_code)
		err = err ?: pl_layer_seal(&shared->layer);
	return err;
}

void pl_timeline_erase_code(struct pl_timeline *timeline)
{
	pl_vec_for_each(process, &timeline->processes) {
		pl_layer_free(&(*process)->code);
		pl_layer_free(&(*process)->map_names);
	}
	pl_table_for_each(struct shared_code, shared, &timeline->shared_code)
		pl_layer_free(&shared->layer);
	pl_table_free(&timeline->shared_code);
	timeline->shared_code = PL_TABLE(struct shared_code, key);
}

int pl_timeline_add_jit(struct pl_timeline *timeline, const struct pl_jit_options *options,
			struct pl_diag *diag)
{
	int err = pl_timeline_locate_sources(timeline, options, diag);

	pl_vec_for_each(source, &timeline->sources) {
		(*source)->line_bias = options->line_bias;
		(*source)->line_bias_forced = options->has_line_bias;
		if (!err && !options->has_line_bias)
			err = pl_jit_source_detect_bias(*source, diag);
	}
	return err ?: pl_timeline_relate_clocks(timeline, diag) ?:
	       pl_timeline_paint_code(timeline, true);
}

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
	first = first_stroke(process, shared_layer(timeline, process, mapping), addr, UINT64_MAX,
			     &span);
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
	const struct pl_stroke *first = find_stroke(process, shared, addr, moment, earliest, &early);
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
		shared = shared_layer(timeline, process, place->mapping);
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
