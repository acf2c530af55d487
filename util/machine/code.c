// SPDX-License-Identifier: GPL-2.0-only
/*
 * Building the index of JIT code. It has layers of its own, so that anonymous mappings do not
 * hide it. A region without a function ends what it covers: a file was mapped there, or the code
 * moved away.
 */
#include "util/base/warnings.h"
#include "util/machine/internal.h"

/* Code in memory that a family of processes shares, whichever of them compiled it. */
struct shared_code {
	struct shared_key {
		u64 family, ino;
	} key;
	struct pl_layer layer;
};

static struct shared_key key_of(const struct pl_process *process, const struct pl_mapping *mapping)
{
	return (struct shared_key){ .family = process->family->index, .ino = mapping->ino };
}

const struct pl_layer *pl_code_shared(const struct pl_code *code, const struct pl_process *process,
				      const struct pl_mapping *mapping)
{
	const struct shared_code *shared;
	struct shared_key key;

	if (!pl_mapping_is_shared_memory(mapping))
		return NULL;
	if (pl_code_of(code, process->family)->common)
		return pl_code_of(code, process->family)->common;
	key = key_of(process, mapping);
	shared = pl_table_find(&code->shared, &key);
	return shared ? &shared->layer : NULL;
}

static bool is_in_shared_memory(const struct pl_process *process, u64 addr, struct pl_moment moment)
{
	return pl_mapping_is_shared_memory(pl_process_mapping(process, addr, moment, NULL));
}

/* The process that loaded a function. After a fork, parent and child may both write to one dump. */
static const struct pl_process *find_loader(const struct pl_timeline *timeline,
					    const struct pl_jit_owner *owner, s32 pid,
					    struct pl_moment moment)
{
	struct pl_span span = PL_WHOLE_SPAN;
	const struct pl_process *process;

	if (pid == (s32)owner->source->header.pid)
		return owner->process;
	process = pl_timeline_process(timeline, pid, moment, &span);
	/* An estimated clock may put a child's load before its fork. */
	if (!process && !pl_jit_clock_is_exact(owner->source)) {
		moment = (struct pl_moment){ .time = span.until, .offset = UINT64_MAX };
		process = pl_timeline_process(timeline, pid, moment, NULL);
	}
	return process && process->family == owner->process->family ? process : owner->process;
}

/* Puts @function, or nothing if it is NULL, in the layer that holds @addr for @loader. */
static int add_region(struct pl_code *code, const struct pl_process *loader, u64 addr, u32 size,
		      struct pl_moment moment, const struct pl_function *function)
{
	struct pl_process_code *own = &code->processes[loader->index];
	const struct pl_mapping *mapping = NULL;
	struct pl_layer *layer = &own->loads;

	own->has_loads = true;
	if (loader->family->has_shared_code)
		mapping = pl_process_mapping(loader, addr, moment, NULL);
	if (pl_mapping_is_shared_memory(mapping)) {
		struct shared_key key = key_of(loader, mapping);
		struct shared_code *shared = pl_table_add(&code->shared, &key);

		if (!shared)
			return -ENOMEM;
		layer = &shared->layer;
	}
	return pl_layer_add(layer, addr, addr + size, moment, function);
}

static struct pl_moment load_moment(const struct pl_timeline *timeline,
				    const struct pl_jit_owner *owner,
				    const struct pl_function *function)
{
	u64 time;

	if (owner->source->clock.kind == PL_CLOCK_NONE)
		return owner->marker ? owner->marker->moment : owner->process->born;
	time = pl_timeline_jit_time(timeline, owner->source, function->time);
	/* What was mapped when perf attached has time 0, and must stay below every load. */
	return (struct pl_moment){ .time = time ?: 1 };
}

/*
 * If perf attached after a fork, both sides own the dump, and nothing says that they are related.
 * This tells whether the other side loaded @function, into memory of its own.
 */
static bool is_private_to_other(const struct pl_code *code, const struct pl_jit_owner *owner,
				const struct pl_function *function, struct pl_moment moment)
{
	const struct pl_process *other;

	other = pl_timeline_process(code->timeline, function->pid, moment, NULL);
	return other && other->family != owner->process->family &&
	       pl_code_of(code, other)->dump == owner->source &&
	       !is_in_shared_memory(owner->process, function->addr, moment);
}

static int add_function(struct pl_code *code, const struct pl_jit_owner *owner,
			const struct pl_function *function, struct pl_moment moment)
{
	const struct pl_process *loader = find_loader(code->timeline, owner, function->pid, moment);
	int err = 0;

	/* By an estimated clock, a sample at the old address may precede the move. */
	if (function->moved_from && pl_jit_clock_is_exact(owner->source))
		err = add_region(code, loader, function->moved_from, function->size, moment, NULL);
	return err ?: add_region(code, loader, function->addr, function->size, moment, function);
}

static int add_dump(struct pl_code *code, const struct pl_jit_owner *owner)
{
	struct pl_layer *own = &code->processes[owner->process->index].loads;
	bool has_loaded = false;	/* from then on, the owner inherits nothing */
	int err;

	err = pl_vec_reserve(&own->regions, own->regions.nr + owner->source->functions.nr +
					    owner->process->mappings.regions.nr);
	pl_vec_for_each(function, &owner->source->functions) {
		struct pl_moment moment = load_moment(code->timeline, owner, function);

		if (function->pid == owner->process->pid)
			has_loaded = true;
		else if (has_loaded && is_private_to_other(code, owner, function, moment))
			continue;
		err = err ?: add_function(code, owner, function, moment);
	}
	return err;
}

/* A process that loaded @function, if it is in a family that has @common; or NULL. */
static const struct pl_process *find_sharer(const struct pl_code *code,
					    const struct pl_layer *common,
					    const struct pl_function *function,
					    struct pl_moment moment)
{
	const struct pl_process *loader;

	loader = pl_timeline_process(code->timeline, function->pid, moment, NULL);
	return loader && pl_code_of(code, loader->family)->common == common ? loader : NULL;
}

static int add_common_function(struct pl_code *code, struct pl_layer *common,
			       const struct pl_function *function, struct pl_moment moment)
{
	const struct pl_process *loader = find_sharer(code, common, function, moment);
	u64 old = function->moved_from, addr = function->addr, size = function->size;
	bool vacates = old && pl_jit_clock_is_exact(function->source);
	struct pl_process_code *family;
	int err = 0;

	if (vacates)
		err = pl_layer_add(common, old, old + size, moment, NULL);
	err = err ?: pl_layer_add(common, addr, addr + size, moment, function);
	if (err || !loader)
		return err;
	family = &code->processes[loader->family->index];
	family->common_until = min(family->common_until, moment.time);
	if (loader->family->has_shared_code && is_in_shared_memory(loader, addr, moment))
		return 0;
	if (vacates)
		err = add_region(code, loader, old, size, moment, NULL);
	return err ?: add_region(code, loader, addr, size, moment, function);
}

/* Puts the functions of a dump that several unrelated processes own in one layer for them all. */
static int add_common_dump(struct pl_code *code, const struct pl_jit_owner *owners,
			   size_t nr_owners)
{
	const struct pl_jit_source *source = owners->source;
	struct pl_layer *common = calloc(1, sizeof(*common));
	int err = 0;

	if (!common || pl_vec_push(&code->common, common)) {
		free(common);
		return -ENOMEM;
	}
	for (size_t i = 0; i < nr_owners; i++) {
		struct pl_process_code *own = &code->processes[owners[i].process->index];

		if (owners[i].source != source)
			continue;
		own->common = common;
		own->common_until = UINT64_MAX;
		own->has_loads = true;
	}
	pl_vec_for_each(function, &source->functions) {
		struct pl_moment moment = load_moment(code->timeline, owners, function);

		err = err ?: add_common_function(code, common, function, moment);
	}
	return err ?: pl_layer_seal(common);
}

/* Finds the dumps that have several owners, in whose families there is no other dump. */
static int add_common_dumps(struct pl_code *code, const struct pl_jit_owner *owners,
			    size_t nr_owners)
{
	u32 *dumps_of_family __autofree = calloc(code->timeline->processes.nr + 1, sizeof(u32));
	struct sharers {
		size_t nr;
		bool is_ruled_out;
	} *of_source __autofree = calloc(nr_owners + 1, sizeof(*of_source));
	int err = 0;

	if (!dumps_of_family || !of_source)
		return -ENOMEM;
	for (size_t i = 0; i < nr_owners; i++)
		dumps_of_family[owners[i].process->family->index] += !owners[i].source->is_map;
	for (size_t i = 0; i < nr_owners; i++) {
		const struct pl_jit_owner *owner = &owners[i];
		struct sharers *sharers = &of_source[owner->source->number];

		sharers->nr++;
		sharers->is_ruled_out |= owner->source->is_map || owner->process->is_fork ||
					 owner->source->clock.kind == PL_CLOCK_NONE ||
					 dumps_of_family[owner->process->index] > 1;
	}
	for (size_t i = 0; !err && i < nr_owners; i++) {
		const struct sharers *sharers = &of_source[owners[i].source->number];

		if (sharers->nr > 1 && !sharers->is_ruled_out &&
		    !pl_code_of(code, owners[i].process)->common)
			err = add_common_dump(code, owners + i, nr_owners - i);
	}
	return err;
}

/* A map has no times, so a later line wins. The lines' order stands in for the moments. */
static int add_map(struct pl_code *code, const struct pl_jit_owner *owner)
{
	struct pl_process_code *own = &code->processes[owner->process->index];

	own->has_map = true;
	pl_vec_for_each(function, &owner->source->functions) {
		struct pl_moment line = { .offset = own->map_names.regions.nr + 1 };

		if (pl_layer_add(&own->map_names, function->addr, function->addr + function->size,
				 line, function))
			return -ENOMEM;
	}
	return 0;
}

/* Ends the functions of @process wherever it maps a file. */
static int add_endings(struct pl_layer *loads, const struct pl_process *process)
{
	pl_vec_for_each(region, &process->mappings.regions) {
		const struct pl_mapping *mapping = region->value;
		struct pl_moment before = region->moment;

		before.offset--;
		/* mprotect() reports a file again, but leaves its code in place. */
		if (mapping->kind == PL_MAPPING_ANON ||
		    (mapping->kind == PL_MAPPING_FILE &&
		     pl_mapping_continues(mapping, pl_process_mapping(process, region->start,
								      before, NULL))))
			continue;
		if (pl_layer_add(loads, region->start, region->end, region->moment, NULL))
			return -ENOMEM;
	}
	return 0;
}

/* The parent of @process must be finished already. */
static int finish_process(struct pl_code *code, const struct pl_process *process,
			  enum pl_code_lifetime lifetime)
{
	struct pl_process_code *own = &code->processes[process->index];
	int err = 0;

	if (process->is_fork) {
		const struct pl_process_code *parent = pl_code_of(code, process->before);

		own->dump = own->dump ?: parent->dump;
		own->has_loads |= parent->has_loads;
		own->has_map |= parent->has_map;
	}
	if (own->has_loads && lifetime == PL_CODE_ENDS)
		err = add_endings(&own->loads, process);
	err = err ?: pl_layer_seal(&own->loads);
	return err ?: pl_layer_seal(&own->map_names);
}

int pl_code_build(struct pl_code **result, const struct pl_timeline *timeline,
		  const struct pl_jit_owner *owners, size_t nr_owners,
		  enum pl_code_lifetime lifetime)
{
	struct pl_code *code;
	int err;

	code = calloc(1, sizeof(*code) + timeline->processes.nr * sizeof(code->processes[0]));
	*result = code;
	if (!code)
		return -ENOMEM;
	code->timeline = timeline;
	code->shared = PL_TABLE(struct shared_code, key);
	for (size_t i = 0; i < nr_owners; i++) {
		if (owners[i].source->is_map)
			continue;
		code->processes[owners[i].process->index].dump = owners[i].source;
		code->processes[owners[i].process->index].lateness = owners[i].lateness;
	}
	err = add_common_dumps(code, owners, nr_owners);
	for (size_t i = 0; !err && i < nr_owners; i++) {
		if (owners[i].source->is_map)
			err = add_map(code, &owners[i]);
		else if (!pl_code_of(code, owners[i].process)->common)
			err = add_dump(code, &owners[i]);
	}
	pl_vec_for_each(process, &timeline->processes)
		err = err ?: finish_process(code, *process, lifetime);
	pl_table_for_each(struct shared_code, shared, &code->shared)
		err = err ?: pl_layer_seal(&shared->layer);
	return err;
}

void pl_code_free(struct pl_code *code)
{
	if (!code)
		return;
	for (size_t i = 0; i < code->timeline->processes.nr; i++) {
		pl_layer_free(&code->processes[i].loads);
		pl_layer_free(&code->processes[i].map_names);
	}
	pl_table_for_each(struct shared_code, shared, &code->shared)
		pl_layer_free(&shared->layer);
	pl_table_free(&code->shared);
	pl_vec_for_each(common, &code->common) {
		pl_layer_free(*common);
		free(*common);
	}
	pl_vec_free(&code->common);
	free(code);
}

/* In a pid namespace, a dump has other pids than the recording, so a child's loads go astray. */
void pl_code_warn_of_foreign_pids(const struct pl_code *code, const struct pl_jit_owner *owner,
				  struct pl_diag *diag)
{
	const struct pl_process *process = owner->process;

	if (!process->has_forked || owner->source->is_map)
		return;
	pl_vec_for_each(function, &owner->source->functions) {
		struct pl_moment moment = load_moment(code->timeline, owner, function);

		if (function->pid == (s32)owner->source->header.pid ||
		    function->pid == process->pid ||
		    find_loader(code->timeline, owner, function->pid, moment) != process ||
		    is_in_shared_memory(process, function->addr, moment))
			continue;
		pl_warn(diag, PL_WARN_DUMP_FOREIGN_PID,
			"%s: offset %#" PRIx64 ": code was loaded by pid %d, which the recording does not have, and is taken for process %d's; if it is a child's, record from inside their pid namespace",
			owner->source->path, function->load, function->pid, process->pid);
		return;
	}
}
