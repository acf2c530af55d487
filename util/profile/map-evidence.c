// SPDX-License-Identifier: GPL-2.0-only
#include "util/profile/map-evidence.h"
#include "util/symbol/build-id.h"

#define NOT_ASKED		UINT64_MAX
/* File times are coarse, and the wall clock may run a little faster than the recording's. */
#define FILE_TIME_SLACK		(NSEC_PER_SEC / 50)
#define MAX_DRIFT_DIVISOR	1000

/* One file that was mapped, by any number of processes. */
struct known_file {
	struct file_key {
		u64 name;	/* the pointer, as equal names are equal pointers */
		struct pl_inode inode;
		u8 id[roundup(PL_BUILD_ID_SIZE, 8)];
	} key;
	u64 first_mapped, last_mapped;
	bool was_replaced;			/* another file took its path, and was mapped */
	const struct pl_mapping *witness;	/* if possible, of a process that did not exit */
	_Atomic u64 changed_at;			/* caches pl_path_changed_at() */
};

/* The file at a path that was the last to be mapped for the first time. */
struct newest_file {
	struct path_key {
		u64 name;
		u32 major, minor;
	} key;
	u64 first_mapped, number;
};

struct pl_map_evidence {
	const struct pl_timeline *timeline;
	PL_VEC(struct pl_build_id_entry) header_ids;	/* sorted by name */
	struct pl_build_id kernel_id;
	struct pl_table files;
	u64 first_time, last_time;	/* of the records that the timeline has */
	u64 created_at, finished_at;	/* the recording's file, by the wall clock */
};

static int compare_names(const void *left, const void *right)
{
	const struct pl_build_id_entry *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static int read_header_ids(struct pl_map_evidence *evidence)
{
	const struct pl_header *header = &evidence->timeline->rec->header;
	struct pl_build_id_entry entry;
	size_t nr = 0;

	for (size_t at = 0; pl_header_next_build_id(header, &at, &entry);) {
		if (entry.cpumode == PERF_RECORD_MISC_GUEST_KERNEL ||
		    entry.cpumode == PERF_RECORD_MISC_GUEST_USER)
			continue;
		if (entry.cpumode == PERF_RECORD_MISC_KERNEL &&
		    (!strcmp(entry.name, PL_KERNEL_NAME) || strstr(entry.name, "vmlinux")))
			evidence->kernel_id = entry.id;
		if (entry.id.size && pl_vec_push(&evidence->header_ids, entry))
			return -ENOMEM;
	}
	pl_vec_sort(&evidence->header_ids, compare_names);

	/* Containers can give a path several ids, and the header does not say whose each is. */
	pl_vec_for_each(next, &evidence->header_ids) {
		struct pl_build_id_entry *kept = evidence->header_ids.at;

		if (!nr || compare_names(&kept[nr - 1], next))
			kept[nr++] = *next;
		else if (!pl_build_id_equal(&kept[nr - 1].id, &next->id))
			kept[nr - 1].id = (struct pl_build_id){};
	}
	evidence->header_ids.nr = nr;
	return 0;
}

static struct pl_build_id header_id(const struct pl_map_evidence *evidence, const char *name)
{
	const struct pl_build_id_entry wanted = { .name = name }, *found = NULL;

	if (evidence->header_ids.nr)
		found = bsearch(&wanted, evidence->header_ids.at, evidence->header_ids.nr,
				sizeof(wanted), compare_names);
	return found ? found->id : (struct pl_build_id){};
}

static struct file_key key_of(const struct pl_mapping *mapping)
{
	struct file_key key = { .name = (uintptr_t)mapping->name };

	if (mapping->build_id.size)
		memcpy(key.id, mapping->build_id.bytes, mapping->build_id.size);
	else
		key.inode = (struct pl_inode){
			.major = mapping->maj,
			.minor = mapping->min,
			.number = mapping->ino,
			.generation = mapping->ino_generation,
		};
	return key;
}

static bool has_exited(const struct pl_process *process)
{
	return process->ended != UINT64_MAX;
}

static void note_time(struct pl_map_evidence *evidence, u64 time)
{
	if (!time || time == UINT64_MAX || !evidence->timeline->is_timed)
		return;
	evidence->first_time = min(evidence->first_time ?: time, time);
	evidence->last_time = max(evidence->last_time, time);
}

static int note_mapping(struct pl_map_evidence *evidence, const struct pl_mapping *mapping)
{
	struct file_key key = key_of(mapping);
	u64 time = mapping->moment.time;
	struct known_file *known;

	note_time(evidence, time);
	if (mapping->kind != PL_MAPPING_FILE || !mapping->process ||
	    mapping->process == &evidence->timeline->kernel)
		return 0;
	known = pl_table_add(&evidence->files, &key);
	if (!known)
		return -ENOMEM;
	known->first_mapped = known->witness ? min(known->first_mapped, time) : time;
	known->last_mapped = max(known->last_mapped, time);
	known->changed_at = NOT_ASKED;
	if (!known->witness || has_exited(known->witness->process))
		known->witness = mapping;
	return 0;
}

static struct path_key path_of(const struct known_file *known)
{
	return (struct path_key){
		.name = known->key.name,
		.major = known->key.inode.major,
		.minor = known->key.inode.minor,
	};
}

/* A file was replaced if another with its path and device first appears after its last use. */
static int find_replaced(struct pl_map_evidence *evidence, struct pl_table *newest_files)
{
	pl_table_for_each(struct known_file, known, &evidence->files) {
		struct path_key key = path_of(known);
		struct newest_file *newest = pl_table_add(newest_files, &key);

		if (!newest)
			return -ENOMEM;
		if (known->first_mapped < newest->first_mapped)
			continue;
		newest->first_mapped = known->first_mapped;
		newest->number = known->key.inode.number;
	}
	pl_table_for_each(struct known_file, known, &evidence->files) {
		struct path_key key = path_of(known);
		const struct newest_file *newest = pl_table_find(newest_files, &key);

		/* A mapping from before the recording has no generation, so it may be that file. */
		known->was_replaced = known->last_mapped < newest->first_mapped &&
				      (known->key.inode.generation ||
				       known->key.inode.number != newest->number);
	}
	return 0;
}

struct pl_map_evidence *pl_map_evidence_new(const struct pl_timeline *timeline)
{
	struct pl_table newest_files __cleanup(pl_table_free) = PL_TABLE(struct newest_file, key);
	struct pl_map_evidence *evidence = malloc(sizeof(*evidence));
	const struct pl_file *file = &timeline->rec->file;
	int err;

	if (!evidence)
		return NULL;
	*evidence = (struct pl_map_evidence){
		.timeline = timeline,
		.files = PL_TABLE(struct known_file, key),
		.created_at = pl_file_created_at(file),
		.finished_at = pl_timespec_ns(&file->stat.st_mtim),
	};
	/* An archive, or an old file system, may have cut the time to one or two whole seconds. */
	if (!file->stat.st_mtim.tv_nsec)
		evidence->finished_at += 2 * NSEC_PER_SEC;

	err = read_header_ids(evidence);
	pl_vec_for_each(mapping, &timeline->mappings)
		err = err ?: note_mapping(evidence, mapping);
	pl_vec_for_each(process, &timeline->processes)
		note_time(evidence, (*process)->ended);
	err = err ?: find_replaced(evidence, &newest_files);
	if (!err)
		return evidence;
	pl_map_evidence_free(evidence);
	return NULL;
}

void pl_map_evidence_free(struct pl_map_evidence *evidence)
{
	if (!evidence)
		return;
	pl_vec_free(&evidence->header_ids);
	pl_table_free(&evidence->files);
	free(evidence);
}

struct pl_build_id pl_map_evidence_kernel_id(const struct pl_map_evidence *evidence)
{
	return evidence->kernel_id;
}

/* The latest that @mapping can have been made, by the wall clock. A copied recording errs late. */
static u64 mapped_by(const struct pl_map_evidence *evidence, const struct pl_mapping *mapping)
{
	u64 time = max(mapping->moment.time, evidence->first_time);
	u64 before_end = pl_sub_saturating(evidence->last_time, time);

	before_end -= before_end / MAX_DRIFT_DIVISOR;
	return pl_sub_saturating(evidence->finished_at + FILE_TIME_SLACK, before_end);
}

/* A container outlives its short processes, and their parents see the same files. */
static void set_witness(struct pl_mapped_file *file, const struct pl_mapping *witness)
{
	const struct pl_process *process = witness->process;

	while (process && has_exited(process))
		process = process->before;
	file->pid = process ? process->pid : 0;
	file->start = witness->start;
	file->end = witness->end;
}

struct pl_mapped_file pl_map_evidence_file(const struct pl_map_evidence *evidence,
					   const struct pl_mapping *mapping)
{
	struct file_key key = key_of(mapping);
	struct known_file *known = pl_table_find(&evidence->files, &key);
	struct pl_mapped_file file = {
		.path = mapping->name,
		.id = mapping->build_id,
		.is_data = !mapping->is_executable,
		.recorded_by = evidence->finished_at,
	};
	u64 changed_at;

	if (!file.id.size)
		file.id = header_id(evidence, mapping->name);
	if (!known)
		return file;
	set_witness(&file, known->witness);
	if (!pl_inode_is_known(&key.inode))
		return file;
	file.inode = key.inode;
	changed_at = known->changed_at;
	if (changed_at == NOT_ASKED) {
		changed_at = pl_path_changed_at(mapping->name, &key.inode);
		known->changed_at = changed_at;
	}
	file.was_overwritten = changed_at > mapped_by(evidence, mapping);
	/* If the file changed only after the recording was finished, perf had read the right id. */
	if (known->was_replaced ||
	    (file.was_overwritten && evidence->created_at && changed_at > evidence->created_at &&
	     changed_at <= evidence->finished_at))
		file.id = (struct pl_build_id){};
	return file;
}
