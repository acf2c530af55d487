// SPDX-License-Identifier: GPL-2.0-only
#include "util/attach/epochs.h"
#include "util/attach/file-names.h"
#include "util/jitdump/follow.h"
#include "util/runtime/runtime.h"
#include "util/symbol/inode.h"

/* A dump or a map that some epoch has opened. */
struct kept_file {
	struct pl_jit_source *source;
	size_t nr_searched;	/* of its functions, for unwind tables */
	bool has_tables;
	bool is_wanted;		/* by the latest epoch */
};

struct pl_epochs {
	const struct pl_recording *rec;
	struct pl_jit_options options;
	enum pl_epochs_need need;
	PL_VEC(struct pl_record) records;	/* each owns its ->data */
	size_t nr_built;			/* how many of them the timeline has */
	PL_VEC(struct kept_file) files;
	PL_VEC(struct pl_held_source) held;	/* of the latest timeline's owners */
	struct pl_timeline *timeline, own_timeline;
	struct pl_attachment *attachment;
};

static bool is_of_use(const struct pl_epochs *epochs, struct kept_file *file)
{
	const struct pl_jit_source *source = file->source;

	for (; !file->has_tables && file->nr_searched < source->functions.nr; file->nr_searched++)
		file->has_tables = source->functions.at[file->nr_searched].unwinding;
	return epochs->need == PL_EPOCHS_NAMES || file->has_tables;
}

static bool keeps_frame_pointers(const struct pl_epochs *epochs, const char *dump_path)
{
	const struct pl_runtime *runtime;
	s32 pid;

	if (!pl_is_dump_name(dump_path, &pid))
		return false;
	runtime = pl_runtime_of_process(pl_timeline_process(epochs->timeline, pid, PL_END_OF_TIME,
							    NULL));
	return runtime && runtime->keeps_frame_pointers;
}

static int open_kept(void *context, const char *path, const struct stat *info,
		     struct pl_jit_source **result, struct pl_diag *diag)
{
	struct kept_file opened = {}, *file = NULL;
	struct pl_epochs *epochs = context;

	if (epochs->need == PL_EPOCHS_UNWINDING && pl_ends_with(path, ".map"))
		return pl_fail_refused(diag, "%s: a perf map has no unwind tables", path);
	if (epochs->need == PL_EPOCHS_UNWINDING && keeps_frame_pointers(epochs, path))
		return pl_fail_refused(diag, "%s: its code needs no unwind tables", path);
	pl_vec_for_each(kept, &epochs->files) {
		if (pl_is_same_file(&kept->source->stat, info) && !strcmp(kept->source->path, path))
			file = kept;
	}
	if (!file) {
		int err = pl_vec_reserve(&epochs->files, epochs->files.nr + 1);

		err = err ?: pl_jit_source_follow(&opened.source, path, diag);
		if (err)
			return err;
		file = &epochs->files.at[epochs->files.nr++];
		*file = opened;
	}
	file->is_wanted = true;
	if (!is_of_use(epochs, file))
		return pl_fail_refused(diag, "%s: it has no unwind tables", path);
	*result = file->source;
	return 0;
}

struct pl_epochs *pl_epochs_new(const struct pl_recording *rec,
				const struct pl_jit_options *options, enum pl_epochs_need need)
{
	struct pl_epochs *epochs = calloc(1, sizeof(*epochs));

	if (!epochs)
		return NULL;
	epochs->rec = rec;
	epochs->need = need;
	epochs->timeline = &epochs->own_timeline;
	epochs->options = *options;
	epochs->options.open = open_kept;
	epochs->options.open_context = epochs;
	return epochs;
}

void pl_epochs_build_in(struct pl_epochs *epochs, struct pl_timeline *place)
{
	epochs->timeline = place;
}

static void end_epoch(struct pl_epochs *epochs)
{
	pl_timeline_free(epochs->timeline);
	pl_attachment_free(epochs->attachment);
	*epochs->timeline = (struct pl_timeline){};
	epochs->attachment = NULL;
}

void pl_epochs_free(struct pl_epochs *epochs)
{
	if (!epochs)
		return;
	end_epoch(epochs);
	pl_vec_for_each(record, &epochs->records)
		free((void *)record->data);
	pl_vec_for_each(file, &epochs->files)
		pl_jit_source_free(file->source);
	pl_vec_free(&epochs->records);
	pl_vec_free(&epochs->files);
	pl_vec_free(&epochs->held);
	free(epochs);
}

int pl_epochs_note(struct pl_epochs *epochs, const struct pl_record *record)
{
	struct pl_record copy = *record;
	u8 *data;

	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_TIME_CONV:
		break;
	default:
		return 0;
	}
	data = malloc(record->size);
	copy.data = data;
	if (!data || pl_vec_push(&epochs->records, copy)) {
		free(data);
		return -ENOMEM;
	}
	memcpy(data, record->data, record->size);
	return 0;
}

/* What of one epoch's timeline is still needed after the moment ->now. */
struct survey {
	const struct pl_timeline *timeline;
	struct pl_moment now;
	struct use {
		bool is_needed;		/* it is alive, or a living process inherits from it */
		u64 last_heir;		/* the latest birth of a needed process that does */
	} *uses;
	struct pl_table threads;	/* a struct last_record for each tid */
};

struct last_record {
	s64 tid;
	u64 time;
	bool is_exit;
	bool is_creator;	/* a thread that still matters took its name from this one */
};

/*
 * A thread is sampled for a moment after its EXIT record. The first samples after an exec still
 * hold addresses of the old program.
 */
#define AFTERLIFE (NSEC_PER_SEC / 10)

static bool is_long_past(const struct survey *survey, u64 time)
{
	return pl_add_saturating(time, AFTERLIFE) < survey->now.time;
}

static int survey_processes(struct survey *survey)
{
	const struct pl_timeline *timeline = survey->timeline;

	survey->uses = calloc(timeline->processes.nr + 1, sizeof(*survey->uses));
	if (!survey->uses)
		return -ENOMEM;
	/* A thread that is alive keeps its process alive, even if the leader has ended. */
	pl_table_for_each(struct last_record, last, &survey->threads) {
		const struct pl_thread *thread = pl_timeline_thread(timeline, last->tid,
								    PL_END_OF_TIME, NULL);
		const struct pl_process *process;

		if (!thread || last->is_exit)
			continue;
		process = pl_timeline_process(timeline, thread->pid, thread->since, NULL);
		if (process && process == pl_timeline_process(timeline, thread->pid,
							      PL_END_OF_TIME, NULL))
			survey->uses[process->index].is_needed = true;
	}
	for (size_t i = timeline->processes.nr; i--;) {
		const struct pl_process *process = timeline->processes.at[i];
		struct use *use = &survey->uses[i], *parent;

		use->is_needed |= !is_long_past(survey, process->ended);
		if (!use->is_needed || !process->is_fork)
			continue;
		parent = &survey->uses[process->before->index];
		parent->is_needed = true;
		parent->last_heir = max(parent->last_heir, process->born.time);
	}
	return 0;
}

static bool is_hidden(const struct survey *survey, const struct pl_mapping *mapping)
{
	for (u64 addr = mapping->start; addr < mapping->end;) {
		struct pl_span span = PL_WHOLE_SPAN;

		if (pl_process_mapping(mapping->process, addr, survey->now, &span) == mapping)
			return false;
		addr = span.end;
	}
	return true;
}

static bool mapping_matters(const struct survey *survey, const struct pl_mapping *mapping)
{
	const struct pl_process *process = mapping->process;
	const struct use *use;

	if (!process || !is_long_past(survey, mapping->moment.time))
		return true;
	/* Only ksymbols come and go in the kernel. An unload hides its load, so both go. */
	if (mapping->kind == PL_MAPPING_KSYMBOL)
		return !mapping->is_unload && !is_hidden(survey, mapping);
	if (process == &survey->timeline->kernel)
		return true;
	use = &survey->uses[process->index];
	if (!use->is_needed)
		return false;
	/* A fork may have it yet. A file that was mapped over JIT code has ended that for good. */
	if (mapping->moment.time <= use->last_heir ||
	    (process->dump && mapping->kind != PL_MAPPING_ANON))
		return true;
	return !is_hidden(survey, mapping);
}

static s32 tid_of(const struct pl_body *body)
{
	return body->type == PERF_RECORD_COMM ? body->comm.tid : body->task.tid;
}

/* Decodes a COMM, FORK or EXIT record, and returns false for any other. */
static bool decode_task(const struct pl_epochs *epochs, const struct pl_record *record,
			struct pl_body *body)
{
	struct pl_diag unused = {};

	if (record->type != PERF_RECORD_COMM && record->type != PERF_RECORD_FORK &&
	    record->type != PERF_RECORD_EXIT)
		return false;
	return !pl_recording_body(epochs->rec, record, NULL, body, &unused);
}

static bool thread_matters(const struct survey *survey, s64 tid)
{
	const struct last_record *last = pl_table_find(&survey->threads, &tid);

	return !last->is_exit || last->is_creator || !is_long_past(survey, last->time);
}

static int survey_threads(struct survey *survey, const struct pl_epochs *epochs)
{
	struct last_record *last;
	struct pl_body body;

	for (size_t i = 0; i < epochs->nr_built; i++) {
		if (!decode_task(epochs, &epochs->records.at[i], &body))
			continue;
		last = pl_table_add(&survey->threads, &(s64){ tid_of(&body) });
		if (!last)
			return -ENOMEM;
		if (body.id.time < last->time)
			continue;
		last->time = body.id.time;
		last->is_exit = body.type == PERF_RECORD_EXIT;
	}
	for (size_t i = epochs->nr_built; i--;) {
		if (!decode_task(epochs, &epochs->records.at[i], &body) ||
		    body.type != PERF_RECORD_FORK || !thread_matters(survey, body.task.tid))
			continue;
		last = pl_table_find(&survey->threads, &(s64){ body.task.ptid });
		if (last)
			last->is_creator = true;
	}
	return 0;
}

static bool task_matters(const struct survey *survey, const struct pl_body *body, u64 offset)
{
	s32 pid = body->type == PERF_RECORD_COMM ? body->comm.pid : body->task.pid;
	struct pl_moment moment = { .time = body->id.time, .offset = offset };
	const struct pl_process *process = pl_timeline_process(survey->timeline, pid, moment, NULL);

	if (!is_long_past(survey, moment.time))
		return true;
	if (!process || !survey->uses[process->index].is_needed)
		return false;
	return pid == tid_of(body) || thread_matters(survey, tid_of(body));
}

static void drop_past_records(struct pl_epochs *epochs, const struct survey *survey)
{
	const struct pl_timeline *timeline = epochs->timeline;
	size_t nr_kept = 0, next_mapping = 0;

	for (size_t i = 0; i < epochs->records.nr; i++) {
		struct pl_record record = epochs->records.at[i];
		struct pl_body body;
		bool matters = true;

		if (next_mapping < timeline->mappings.nr &&
		    timeline->mappings.at[next_mapping].moment.offset == record.offset)
			matters = mapping_matters(survey, &timeline->mappings.at[next_mapping++]);
		else if (i < epochs->nr_built && decode_task(epochs, &record, &body))
			matters = task_matters(survey, &body, record.offset);
		if (matters)
			epochs->records.at[nr_kept++] = record;
		else
			free((void *)record.data);
	}
	epochs->records.nr = nr_kept;
}

static int forget_past(struct pl_epochs *epochs, u64 settled)
{
	struct survey survey = {
		.timeline = epochs->timeline,
		.now.time = settled,
		.threads = PL_TABLE(struct last_record, tid),
	};
	int err;

	if (!epochs->attachment || !epochs->timeline->is_timed)
		return 0;
	err = survey_threads(&survey, epochs);
	err = err ?: survey_processes(&survey);
	if (!err)
		drop_past_records(epochs, &survey);
	pl_table_free(&survey.threads);
	free(survey.uses);
	return err;
}

static bool has_changed(const struct pl_epochs *epochs, struct kept_file *file,
			const struct stat *now)
{
	const struct stat *known = &file->source->stat;

	/* A dump that is of no use will hardly become so, and is read only as its size doubles. */
	if (!file->source->is_map)
		return now->st_size > known->st_size * (is_of_use(epochs, file) ? 1 : 2);
	/* Some runtimes write a map afresh, and it is empty for a moment while they do. */
	return now->st_size && !(pl_is_same_file(now, known) && pl_file_is_unchanged(now, known));
}

/* Returns whether the file was read again, or an error. */
static int update_file(struct pl_epochs *epochs, struct kept_file *file, struct pl_diag *diag)
{
	struct pl_jit_source *source = file->source;
	char *path = source->path;
	struct stat info;
	int err;

	/* A process writes on to a file that has been deleted. */
	if (stat(path, &info)) {
		path = source->held_path;
		if (stat(path, &info))
			return 0;
	}
	if (!has_changed(epochs, file, &info))
		return 0;
	err = pl_jit_source_update(&file->source, path, diag);
	if (err || file->source == source)
		return err ?: 1;
	file->nr_searched = 0;
	pl_vec_for_each(held, &epochs->held) {
		if (held->source == source)
			held->source = file->source;
	}
	return 1;
}

/* Returns whether a file that is of use has changed, or an error. */
static int update_files(struct pl_epochs *epochs)
{
	bool any_changed = false;

	pl_vec_for_each(file, &epochs->files) {
		struct pl_diag unused = {};
		int status = update_file(epochs, file, &unused);

		/* A file that can no longer be read keeps the functions that it had. */
		if (status == -ENOMEM)
			return status;
		any_changed |= status > 0 && is_of_use(epochs, file);
	}
	return any_changed;
}

/* No record announces a perf map, and a dump's header may be written after its record. */
static bool awaits_a_file(const struct pl_epochs *epochs)
{
	if (epochs->need != PL_EPOCHS_NAMES)
		return false;
	pl_vec_for_each(entry, &epochs->timeline->processes) {
		const struct pl_process *process = *entry;

		if (process->ended == UINT64_MAX && process->has_anon_code && !process->has_map &&
		    !process->dump)
			return true;
	}
	return pl_attachment_nr_missing(epochs->attachment);
}

static void drop_unwanted_files(struct pl_epochs *epochs)
{
	size_t nr_kept = 0;

	pl_vec_for_each(file, &epochs->files) {
		if (!file->is_wanted) {
			pl_jit_source_free(file->source);
			continue;
		}
		file->is_wanted = false;
		epochs->files.at[nr_kept++] = *file;
	}
	epochs->files.nr = nr_kept;
}

static int list_held(struct pl_epochs *epochs)
{
	int err = 0;

	epochs->held.nr = 0;
	pl_vec_for_each(owner, &epochs->timeline->owners) {
		struct pl_held_source held = {
			.pid = owner->process->pid,
			.source = owner->source,
		};

		if (!err && *held.source->held_path)
			err = pl_vec_push(&epochs->held, held);
	}
	epochs->options.held = epochs->held.at;
	epochs->options.nr_held = epochs->held.nr;
	return err;
}

int pl_epochs_advance(struct pl_epochs *epochs, u64 settled, struct pl_diag *diag)
{
	int any_changed = update_files(epochs), err;

	if (any_changed < 0)
		return any_changed;
	if (epochs->attachment && !any_changed && epochs->records.nr == epochs->nr_built &&
	    !awaits_a_file(epochs))
		return 0;
	err = forget_past(epochs, settled);
	end_epoch(epochs);
	epochs->nr_built = epochs->records.nr;
	err = err ?: pl_timeline_build_from(epochs->timeline, epochs->rec, epochs->records.at,
					    epochs->records.nr, diag);
	err = err ?: pl_attach(&epochs->attachment, epochs->timeline, &epochs->options, diag);
	drop_unwanted_files(epochs);
	if (list_held(epochs))
		return -ENOMEM;
	return err ?: 1;
}

const struct pl_timeline *pl_epochs_timeline(const struct pl_epochs *epochs)
{
	return epochs->timeline;
}

struct pl_attachment *pl_epochs_attachment(const struct pl_epochs *epochs)
{
	return epochs->attachment;
}
