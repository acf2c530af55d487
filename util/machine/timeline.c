// SPDX-License-Identifier: GPL-2.0-only
/*
 * Building the timeline. The scan turns each side-band record into a change. The changes are then
 * sorted by time and applied, which yields the processes, their threads and their mappings.
 */
#include "util/base/warnings.h"
#include "util/machine/internal.h"
#include "util/machine/moved-text.h"

/* Looking for an address walks back through every fork and exec. */
#define MAX_ANCESTORS 1000

#define KSYMBOL_UNREGISTER 1

/* A record that the timeline needs, until all are known and can be put in order. */
struct change {
	u32 type;
	u16 misc, size;
	struct pl_moment moment;
	s32 pid, tid, ppid, ptid;
	const char *comm;
	size_t mapping;
};

/* The current holder of a pid or a tid. */
struct holder {
	s32 id;
	struct pl_process *process;
	const char *comm;
	bool leader_exited;
};

struct builder {
	struct pl_timeline *timeline;
	pl_visit_fn visit;
	void *context;
	PL_VEC(struct change) changes;
	struct pl_table pids, tids;
	bool has_orphans;
};

static enum pl_mapping_kind classify(const char *name, bool is_shared)
{
	static const char *const anonymous[] = {
		"//anon", "/dev/zero", "/anon_hugepage", "/memfd:", "/SYSV", "/dev/ashmem",
		"[heap]", "[stack", "[anon:", "[anon_shmem:",
	};

	for (size_t i = 0; i < ARRAY_SIZE(anonymous); i++) {
		if (pl_starts_with(name, anonymous[i]))
			return PL_MAPPING_ANON;
	}
	/* Without memfd, a JIT maps a scratch file twice: to write and to run. */
	if (!*name ||
	    (is_shared && (pl_ends_with(name, " (deleted)") || pl_starts_with(name, "/dev/shm/"))))
		return PL_MAPPING_ANON;
	if (strstr(name, "/jitted-") && pl_ends_with(name, ".so"))
		return PL_MAPPING_INJECTED;
	return PL_MAPPING_FILE;
}

static int add_mapping(struct pl_timeline *timeline, struct pl_mapping *mapping, u64 len,
		       struct change *change)
{
	mapping->end = mapping->start + min(len, UINT64_MAX - mapping->start);
	mapping->moment = change->moment;
	mapping->record_size = change->size;
	mapping->tid = change->tid;
	change->mapping = timeline->mappings.nr;
	return mapping->name ? pl_vec_push(&timeline->mappings, *mapping) : -ENOMEM;
}

static int add_mmap(struct pl_timeline *timeline, const struct pl_body *body, struct change *change)
{
	const struct pl_mmap *mmap = &body->mmap;
	struct pl_mapping mapping = {
		.start = mmap->start,
		.pgoff = mmap->pgoff,
		.name = pl_pool_string(&timeline->names, mmap->name.data, mmap->name.size),
		.build_id = mmap->build_id,
		.is_executable = body->type == PERF_RECORD_MMAP2 ? mmap->prot & PERF_PROT_EXEC :
				 !(body->misc & PERF_RECORD_MISC_MMAP_DATA),
		.is_shared = mmap->flags & PERF_MAP_SHARED,
		.maj = mmap->maj,
		.min = mmap->min,
		.ino = mmap->ino,
		.ino_generation = mmap->ino_generation,
	};

	if (!mapping.name)
		return -ENOMEM;
	mapping.build_id.size = min(mapping.build_id.size, PL_BUILD_ID_SIZE);
	if (body->type == PERF_RECORD_MMAP)
		mapping.is_shared = pl_starts_with(mapping.name, "/dev/zero (deleted)") ||
				    pl_starts_with(mapping.name, "/SYSV");
	mapping.kind = classify(mapping.name, mapping.is_shared);
	change->pid = mmap->pid;
	change->tid = mmap->tid;
	return add_mapping(timeline, &mapping, mmap->len, change);
}

static int add_ksymbol(struct pl_timeline *timeline, const struct pl_ksymbol *ksymbol,
		       struct change *change)
{
	struct pl_mapping mapping = {
		.start = ksymbol->addr,
		.name = pl_pool_string(&timeline->names, ksymbol->name.data, ksymbol->name.size),
		.kind = PL_MAPPING_KSYMBOL,
		.is_executable = true,
		.is_unload = ksymbol->flags & KSYMBOL_UNREGISTER,
	};

	change->misc = PERF_RECORD_MISC_KERNEL;
	return add_mapping(timeline, &mapping, ksymbol->len, change);
}

static int note_body(struct builder *builder, const struct pl_record *record,
		     const struct pl_body *body)
{
	struct pl_timeline *timeline = builder->timeline;
	struct change change = {
		.type = body->type,
		.misc = body->misc,
		.size = record->size,
		.moment = { .time = body->id.time, .offset = record->offset },
	};
	int err = 0;

	switch (body->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		err = add_mmap(timeline, body, &change);
		break;
	case PERF_RECORD_KSYMBOL:
		err = add_ksymbol(timeline, &body->ksymbol, &change);
		break;
	case PERF_RECORD_COMM:
		change.pid = body->comm.pid;
		change.tid = body->comm.tid;
		change.comm = pl_pool_string(&timeline->names, body->comm.name.data,
					     body->comm.name.size);
		err = change.comm ? 0 : -ENOMEM;
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		change.pid = body->task.pid;
		change.tid = body->task.tid;
		change.ppid = body->task.ppid;
		change.ptid = body->task.ptid;
		break;
	case PERF_RECORD_LOST:
		timeline->lost_events += body->lost.lost;
		return 0;
	case PERF_RECORD_LOST_SAMPLES:
		if (!(body->misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF))
			timeline->lost_samples += body->lost.lost;
		return 0;
	case PERF_RECORD_TIME_CONV:
		timeline->time_conv = body->time_conv;
		return 0;
	default:
		return 0;
	}
	return err ?: pl_vec_push(&builder->changes, change);
}

static int note_record(void *context, const struct pl_record *record, struct pl_diag *diag)
{
	struct builder *builder = context;
	struct pl_body body;
	int err = 0;

	if (record->type < PERF_RECORD_USER_TYPE_START || record->type == PERF_RECORD_TIME_CONV) {
		err = pl_recording_body(builder->timeline->rec, record, NULL, &body, diag);
		err = err ?: note_body(builder, record, &body);
	}
	if (!err && builder->visit)
		err = builder->visit(builder->context, record, diag);
	return err;
}

static struct pl_process *start_process(struct builder *builder, s32 pid, struct pl_moment born,
					struct pl_process *before, bool is_fork)
{
	struct pl_timeline *timeline = builder->timeline;
	struct holder *holder = pl_table_add(&builder->pids, &pid);
	struct pl_process *process = holder ? malloc(sizeof(*process)) : NULL;

	if (!process || pl_vec_push(&timeline->processes, process)) {
		free(process);
		return NULL;
	}
	if (before && before->nr_ancestors == MAX_ANCESTORS) {
		builder->has_orphans |= is_fork;
		before = NULL;
		is_fork = false;
	}
	*process = (struct pl_process){
		.index = timeline->processes.nr - 1,
		.space = timeline->processes.nr - 1,
		.pid = pid,
		.comm = is_fork ? before->comm : NULL,
		.born = born,
		.ended = UINT64_MAX,
		.before = before,
		.nr_ancestors = before ? before->nr_ancestors + 1 : 0,
		.is_fork = is_fork,
		.family = is_fork ? before->family : process,
	};
	if (is_fork)
		before->has_forked = true;
	if (holder->process)
		holder->process->ended = min(holder->process->ended, born.time);
	*holder = (struct holder){ .id = pid, .process = process };
	return process;
}

static struct pl_process *current_process(struct builder *builder, s32 pid)
{
	const struct holder *holder = pl_table_find(&builder->pids, &pid);

	return holder ? holder->process :
			start_process(builder, pid, (struct pl_moment){}, NULL, false);
}

static int name_thread(struct builder *builder, const struct change *change, const char *comm)
{
	struct pl_thread thread = {
		.pid = change->pid,
		.tid = change->tid,
		.comm = comm,
		.since = change->moment,
	};
	struct holder *holder = pl_table_add(&builder->tids, &change->tid);

	if (!holder)
		return -ENOMEM;
	holder->comm = comm;
	return pl_vec_push(&builder->timeline->threads, thread);
}

static int apply_comm(struct builder *builder, const struct change *change)
{
	const struct holder *holder = pl_table_find(&builder->pids, &change->pid);
	struct pl_process *process;

	if (change->misc & PERF_RECORD_MISC_COMM_EXEC)
		process = start_process(builder, change->pid, change->moment,
					holder ? holder->process : NULL, false);
	else
		process = current_process(builder, change->pid);
	if (!process)
		return -ENOMEM;
	if (!process->comm && change->pid == change->tid)
		process->comm = change->comm;
	return name_thread(builder, change, change->comm);
}

static int apply_fork(struct builder *builder, const struct change *change)
{
	const struct holder *creator = pl_table_find(&builder->tids, &change->ptid);
	struct pl_process *process;

	if (change->pid == change->ppid || change->pid != change->tid) {
		process = current_process(builder, change->pid);
	} else if (change->misc & PERF_RECORD_MISC_FORK_EXEC) {
		/* perf made this one up for a process that was running: its mappings follow. */
		process = start_process(builder, change->pid, change->moment, NULL, false);
	} else {
		process = current_process(builder, change->ppid);
		if (process)
			process = start_process(builder, change->pid, change->moment, process,
						true);
	}
	if (!process)
		return -ENOMEM;
	return name_thread(builder, change, creator ? creator->comm : NULL);
}

/* Threads can outlive their leader: the process ends with the last of them. */
static void apply_exit(struct builder *builder, const struct change *change)
{
	struct holder *holder = pl_table_find(&builder->pids, &change->pid);

	if (!holder)
		return;
	holder->leader_exited |= change->pid == change->tid;
	if (holder->leader_exited)
		holder->process->ended = change->moment.time;
}

static void mark_injected(struct pl_process *process)
{
	for (; process && !process->was_injected;
	     process = process->is_fork ? process->before : NULL)
		process->was_injected = true;
}

int pl_timeline_forget_injected(struct pl_timeline *timeline,
				int (*is_lost)(void *context, const struct pl_mapping *mapping),
				void *context)
{
	pl_vec_for_each(mapping, &timeline->mappings) {
		int ret = 0;

		if (mapping->kind == PL_MAPPING_INJECTED && mapping->is_executable &&
		    mapping->process)
			ret = is_lost(context, mapping);
		if (ret < 0)
			return ret;
		if (!ret)
			continue;
		mapping->kind = PL_MAPPING_ANON;
		mapping->is_forgotten = true;
		/* The process needs its dump again, which may be that of an ancestor. */
		mapping->process->was_injected = false;
		mapping->process->family->was_injected = false;
	}
	return 0;
}

static int apply_mapping(struct builder *builder, const struct change *change)
{
	struct pl_mapping *mapping = &builder->timeline->mappings.at[change->mapping];
	unsigned int mode = change->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct pl_process *process;

	mapping->moment = change->moment;
	if (mode == PERF_RECORD_MISC_GUEST_KERNEL)
		return 0;
	process = mode == PERF_RECORD_MISC_KERNEL ? &builder->timeline->kernel :
						    current_process(builder, change->pid);
	if (!process)
		return -ENOMEM;
	mapping->process = process;
	if (mode == PERF_RECORD_MISC_KERNEL && mapping->kind == PL_MAPPING_INJECTED)
		mapping->kind = PL_MAPPING_FILE;
	if (process->family && pl_mapping_is_shared_memory(mapping))
		process->family->has_shared_code = true;
	if (mapping->kind == PL_MAPPING_INJECTED)
		mark_injected(process);
	return pl_layer_add(&process->mappings, mapping->start, mapping->end, mapping->moment,
			    mapping);
}

static int apply_changes(struct builder *builder)
{
	PL_SCOPED_VEC(struct pl_keyed, order);
	int err = pl_vec_reserve(&order, builder->changes.nr);

	if (err)
		return err;
	pl_vec_for_each(change, &builder->changes) {
		/* perf takes a time of all ones for none. */
		u64 time = change->moment.time == UINT64_MAX ? 0 : change->moment.time;

		change->moment = pl_timeline_moment(builder->timeline, time, change->moment.offset);
		order.at[order.nr].key = change->moment.time;
		order.at[order.nr].value = order.nr;
		order.nr++;
	}
	err = pl_sort_keyed(order.at, order.nr);
	for (size_t i = 0; !err && i < order.nr; i++) {
		const struct change *change = &builder->changes.at[order.at[i].value];

		if (change->type == PERF_RECORD_COMM)
			err = apply_comm(builder, change);
		else if (change->type == PERF_RECORD_FORK)
			err = apply_fork(builder, change);
		else if (change->type == PERF_RECORD_EXIT)
			apply_exit(builder, change);
		else
			err = apply_mapping(builder, change);
	}
	return err;
}

static int compare_processes(const void *left, const void *right)
{
	const struct pl_process *a = *(struct pl_process *const *)left;
	const struct pl_process *b = *(struct pl_process *const *)right;

	return cmp_int(a->pid, b->pid) ?: cmp_int(a->index, b->index);
}

static int compare_threads(const void *left, const void *right)
{
	const struct pl_thread *a = left, *b = right;

	return cmp_int(a->tid, b->tid) ?:
	       pl_moment_after(a->since, b->since) - pl_moment_after(b->since, a->since);
}

static int seal(struct pl_timeline *timeline)
{
	if (pl_layer_seal(&timeline->kernel.mappings))
		return -ENOMEM;
	pl_vec_for_each(process, &timeline->processes) {
		if (pl_layer_seal(&(*process)->mappings) ||
		    pl_vec_push(&timeline->by_pid, *process))
			return -ENOMEM;
	}
	pl_vec_sort(&timeline->by_pid, compare_processes);
	pl_vec_sort(&timeline->threads, compare_threads);
	return pl_timeline_restore_moved_text(timeline);
}

static struct builder start_building(struct pl_timeline *timeline, const struct pl_recording *rec)
{
	*timeline = (struct pl_timeline){
		.rec = rec,
		.kernel = {
			.index = UINT32_MAX,
			.space = UINT32_MAX,
			.pid = -1,
			.ended = UINT64_MAX,
		},
	};
	return (struct builder){
		.timeline = timeline,
		.pids = PL_TABLE(struct holder, id),
		.tids = PL_TABLE(struct holder, id),
	};
}

/* Frees the builder, also if noting the records ended in @err. */
static int finish_building(struct builder *builder, int err, struct pl_diag *diag)
{
	struct pl_timeline *timeline = builder->timeline;

	/* Only now, since a pipe's events can come anywhere. */
	timeline->is_timed = pl_evlist_is_timed(&timeline->rec->header.evlist);
	err = err ?: apply_changes(builder);
	err = err ?: seal(timeline);
	if (builder->has_orphans)
		pl_warn(diag, PL_WARN_FORKS_TOO_DEEP,
			"%s: forks nest deeper than the limit of %d, so inherited code is unnamed past that depth; record for a shorter time",
			timeline->rec->file.path, MAX_ANCESTORS);
	pl_vec_free(&builder->changes);
	pl_table_free(&builder->pids);
	pl_table_free(&builder->tids);
	return err;
}

int pl_timeline_build(struct pl_timeline *timeline, struct pl_recording *rec, pl_visit_fn visit,
		      void *context, struct pl_diag *diag)
{
	struct builder builder = start_building(timeline, rec);

	builder.visit = visit;
	builder.context = context;
	return finish_building(&builder, pl_recording_scan(rec, note_record, &builder, diag), diag);
}

int pl_timeline_build_from(struct pl_timeline *timeline, const struct pl_recording *rec,
			   const struct pl_record *records, size_t nr_records, struct pl_diag *diag)
{
	struct builder builder = start_building(timeline, rec);
	int err = 0;

	for (size_t i = 0; !err && i < nr_records; i++)
		err = note_record(&builder, &records[i], diag);
	return finish_building(&builder, err, diag);
}

/* A fork that adds nothing of its own sees what its parent had when it was born. */
static bool only_inherits(const struct pl_timeline *timeline, const struct pl_process *process)
{
	const struct pl_process_code *own = pl_code_of(timeline->code, process);

	return process->is_fork && process->dump == process->before->dump &&
	       (!process->dump || pl_jit_clock_is_exact(process->dump)) &&
	       !process->mappings.regions.nr && !own->loads.regions.nr &&
	       !own->map_names.regions.nr;
}

static size_t nr_inherited_regions(const struct pl_timeline *timeline,
				   const struct pl_process *fork)
{
	const struct pl_process_code *code = pl_code_of(timeline->code, fork->before);
	size_t nr = pl_layer_nr_until(&fork->before->mappings, fork->born);

	nr += pl_layer_nr_until(&code->loads, fork->born);
	return code->common ? nr + pl_layer_nr_until(code->common, fork->born) : nr;
}

/* Forks share a space if their parent changed nothing between their births. */
static int share_spaces(struct pl_timeline *timeline)
{
	struct last_fork {
		const struct pl_process *process;
		size_t nr_regions;
	} *forks __autofree = calloc(timeline->processes.nr + 1, sizeof(*forks));

	if (!forks)
		return -ENOMEM;
	pl_vec_for_each(entry, &timeline->processes) {
		struct pl_process *process = *entry, *parent = process->before;
		struct last_fork *last;
		size_t nr;

		if (!only_inherits(timeline, process))
			continue;
		if (only_inherits(timeline, parent)) {
			process->space = parent->space;
			continue;
		}
		nr = nr_inherited_regions(timeline, process);
		last = &forks[parent->index];
		if (last->process && last->nr_regions == nr)
			process->space = last->process->space;
		*last = (struct last_fork){ .process = process, .nr_regions = nr };
	}
	return 0;
}

int pl_timeline_add_code(struct pl_timeline *timeline, const struct pl_jit_owner *owners,
			 size_t nr_owners, struct pl_diag *diag)
{
	int err = 0;

	for (size_t i = 0; !err && i < nr_owners; i++) {
		err = pl_vec_push(&timeline->owners, owners[i]);
		if (!err && owners[i].source->number == timeline->sources.nr)
			err = pl_vec_push(&timeline->sources, owners[i].source);
	}
	err = err ?: pl_code_build(&timeline->code, timeline, owners, nr_owners, PL_CODE_ENDS);
	if (err)
		return err;
	pl_vec_for_each(process, &timeline->processes) {
		(*process)->dump = pl_code_of(timeline->code, *process)->dump;
		(*process)->has_map = pl_code_of(timeline->code, *process)->has_map;
	}
	pl_vec_for_each(owner, &timeline->owners)
		pl_code_warn_of_foreign_pids(timeline->code, owner, diag);
	return share_spaces(timeline);
}

void pl_timeline_free(struct pl_timeline *timeline)
{
	pl_code_free(timeline->code);
	pl_vec_for_each(process, &timeline->processes) {
		pl_layer_free(&(*process)->mappings);
		free(*process);
	}
	pl_layer_free(&timeline->kernel.mappings);
	pl_vec_free(&timeline->processes);
	pl_vec_free(&timeline->by_pid);
	pl_vec_free(&timeline->mappings);
	pl_vec_free(&timeline->threads);
	pl_vec_free(&timeline->sources);
	pl_vec_free(&timeline->owners);
	pl_pool_free(&timeline->names);
}
