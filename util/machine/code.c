// SPDX-License-Identifier: GPL-2.0-only
/*
 * Painting JIT code into the timeline. It has layers of its own, so that anonymous
 * mappings do not hide it. A stroke without a function ends what it covers:
 * a file was mapped there, or the code moved away.
 */
#include "util/base/warnings.h"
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

const struct pl_layer *pl_shared_code(const struct pl_timeline *timeline,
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
		/* By an estimated clock, a sample at the old address may precede the move. */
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

/* In a pid namespace, a dump has other pids than the recording, so a child's loads go astray. */
static void warn_of_strangers(const struct pl_timeline *timeline, const struct pl_jit_owner *owner,
			      struct pl_diag *diag)
{
	const struct pl_process *process = owner->process;

	if (!process->has_forked || owner->source->is_map)
		return;
	pl_vec_for_each(function, &owner->source->functions) {
		struct pl_moment moment = load_moment(timeline, owner, function);

		if (function->pid == (s32)owner->source->header.pid ||
		    function->pid == process->pid ||
		    find_loader(timeline, owner, function->pid, moment) != process ||
		    may_be_shared_code(pl_process_mapping(process, function->addr, moment, NULL)))
			continue;
		pl_warn(diag, PL_WARN_DUMP_FOREIGN_PID,
			"%s: offset %#" PRIx64 ": code was loaded by pid %d, which the recording does not have, and is taken for process %d's; if it is a child's, record from inside their pid namespace",
			owner->source->path, function->load, function->pid, process->pid);
		return;
	}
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
	err = err ?: pl_timeline_relate_clocks(timeline, diag) ?:
	      pl_timeline_paint_code(timeline, true);
	for (size_t i = 0; !err && i < timeline->owners.nr; i++)
		warn_of_strangers(timeline, &timeline->owners.at[i], diag);
	return err;
}
