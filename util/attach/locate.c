// SPDX-License-Identifier: GPL-2.0-only
/*
 * Choosing each process's dumps and its map. Every file that the search proposes is opened once
 * and judged by how well it fits. If two processes choose one file, the better fit keeps it.
 */
#include <unistd.h>

#include "util/attach/internal.h"
#include "util/attach/search.h"
#include "util/base/text.h"
#include "util/base/warnings.h"

#define MAX_REASONS	12

/* A file that was tried, however many paths lead to it. */
struct opened {
	struct file_key {
		u64 device, inode;
	} key;
	struct pl_jit_source *source;	/* or NULL, with ->error */
	char *error;
	size_t best;			/* the choice that it suits best, plus one */
	size_t last_search;		/* that tried it */
	bool is_explicit, is_used;
};

/* One process's search for one file. */
struct choice {
	struct pl_jit_owner owner;	/* no source: nothing suits */
	struct pl_fit fit;
	size_t opened;
	bool is_explicit, is_map;
	bool any_rejected;
	s32 pid;			/* as the process knew it */
	unsigned int nr_reasons;
	struct pl_buffer reasons;	/* why each place would not do */
};

struct locator {
	struct pl_attachment *attachment;
	const struct pl_timeline *timeline;
	struct pl_diag *diag;
	struct pl_search search;
	struct pl_table opened;
	PL_VEC(size_t) explicit;
	PL_VEC(struct choice) choices;
	size_t *dump_choice;		/* each process's last, plus one */
	size_t nr_searches;
};

static struct opened *opened_at(const struct locator *locator, size_t number)
{
	return pl_table_at(&locator->opened, number);
}

/* As stat(), but it also finds a held file that has been deleted. Returns 0 or an error. */
static int stat_or_recall(const struct pl_jit_options *options, const char *path, struct stat *info)
{
	int err = stat(path, info) ? -errno : 0;

	for (size_t i = 0; err && i < options->nr_held; i++) {
		if (!strcmp(options->held[i].source->path, path)) {
			*info = options->held[i].source->stat;
			return 0;
		}
	}
	return err;
}

/* Returns the file's number, -ENOMEM, or another error if nothing is there. */
static long open_once(struct locator *locator, const char *path)
{
	const struct pl_jit_options *options = locator->search.options;
	size_t nr = locator->opened.nr;
	struct pl_diag diag = {};
	struct opened *opened;
	struct stat info;
	int err;

	err = stat_or_recall(options, path, &info);
	if (err)
		return err;
	opened = pl_table_add(&locator->opened, &(struct file_key){ .device = info.st_dev,
								    .inode = info.st_ino });
	if (!opened)
		return -ENOMEM;
	if (locator->opened.nr > nr) {
		if (options->open)
			err = options->open(options->open_context, path, &info, &opened->source,
					    &diag);
		else
			err = pl_jit_source_open(&opened->source, path, &diag);
		if (err && err != -ENOMEM)
			opened->error = strdup(diag.error.text);
		if (err && !opened->error)
			return -ENOMEM;
	}
	return pl_table_number(&locator->opened, opened);
}

static __printf(2, 3) void add_reason(struct choice *choice, const char *fmt, ...)
{
	va_list args;

	if (choice->nr_reasons++ >= MAX_REASONS)
		return;
	pl_puts(&choice->reasons, choice->reasons.size ? ", " : "");
	va_start(args, fmt);
	pl_vprintf(&choice->reasons, fmt, args);
	va_end(args);
}

/* Positive if @a is the better match of a file and a process. */
static int compare_choices(const struct choice *a, const struct choice *b)
{
	int order = cmp_int(a->is_explicit, b->is_explicit);

	order = order ?: cmp_int(!!a->owner.marker, !!b->owner.marker);
	order = order ?: cmp_int(a->fit.has_its_addresses, b->fit.has_its_addresses);
	order = order ?: cmp_int(a->fit.is_same_file, b->fit.is_same_file);
	if (order || a->is_map)
		return order;
	order = cmp_int(b->fit.distance, a->fit.distance);
	return order ?: cmp_int(a->owner.source->functions.nr, b->owner.source->functions.nr);
}

/* A file that the user names may have any name, so something else must tie it to the process. */
static bool is_tied(const struct choice *trial)
{
	const struct pl_jit_source *source = trial->owner.source;
	const char *number = strpbrk(pl_basename(source->path), "0123456789");

	if (source->is_map)
		return number && strtol(number, NULL, 10) == trial->pid;
	return (s32)source->header.pid == trial->pid;
}

static void consider(struct locator *locator, struct choice *choice, size_t number)
{
	struct opened *opened = opened_at(locator, number);
	struct choice trial = *choice;

	if (opened->last_search == locator->nr_searches)
		return;
	opened->last_search = locator->nr_searches;
	if (!opened->source) {
		choice->any_rejected = true;
		add_reason(choice, "[%s]", opened->error);
		return;
	}
	if (opened->source->is_map != choice->is_map)
		return;
	trial.owner.source = opened->source;
	trial.fit = pl_jit_fit(locator->timeline, &trial.owner);
	trial.opened = number;
	trial.is_explicit = opened->is_explicit && is_tied(&trial);
	if (opened->is_explicit && !trial.is_explicit && !trial.fit.has_its_addresses)
		return;
	if (trial.fit.objection) {
		choice->any_rejected = true;
		add_reason(choice, "%s (from another run: %s%s)", opened->source->path,
			   trial.fit.objection,
			   trial.fit.is_same_file && trial.fit.has_its_addresses ?
				   "; or on another clock: then record without -k" :
				   "");
	} else if (!choice->owner.source || compare_choices(&trial, choice) > 0) {
		*choice = trial;
	}
}

/* No folder lists a deleted file, so the search cannot propose it. */
static int consider_deleted(struct locator *locator, struct choice *choice)
{
	const struct pl_jit_options *options = locator->search.options;

	for (size_t i = 0; i < options->nr_held; i++) {
		const struct pl_held_source *held = &options->held[i];
		long number;

		if (held->pid != choice->owner.process->pid || !access(held->source->path, F_OK))
			continue;
		number = open_once(locator, held->source->path);
		if (number < 0)
			return number;
		consider(locator, choice, number);
	}
	return 0;
}

/* Takes over @choice. */
static int choose(struct locator *locator, struct choice *choice,
		  const struct pl_candidates *candidates)
{
	int err = 0;

	locator->nr_searches++;
	pl_vec_for_each(number, &locator->explicit)
		consider(locator, choice, *number);
	pl_vec_for_each(path, &candidates->paths) {
		long number;

		if (choice->fit.is_same_file && choice->fit.has_its_addresses)
			break;
		number = open_once(locator, *path);
		if (number == -ENOMEM)
			err = -ENOMEM;
		else if (number == -ENOENT || number == -ENOTDIR)
			add_reason(choice, "%s", *path);
		else if (number < 0)
			add_reason(choice, "%s (%s)", *path, strerror(-number));
		else
			consider(locator, choice, number);
	}
	if (!err && !choice->owner.source)
		err = consider_deleted(locator, choice);
	err = err ?: pl_buffer_status(&choice->reasons);
	if (!err && (choice->owner.source || choice->owner.marker || choice->any_rejected)) {
		err = pl_vec_push(&locator->choices, *choice);
		if (!err && !choice->is_map)
			locator->dump_choice[choice->owner.process->index] = locator->choices.nr;
		if (!err)
			return 0;
	}
	pl_buffer_free(&choice->reasons);
	return err;
}

static int open_explicit(struct locator *locator, const char *path)
{
	long number = open_once(locator, path);
	struct opened *opened;

	if (number < 0) {
		errno = -number;
		return pl_fail_errno(locator->diag, path, "open");
	}
	opened = opened_at(locator, number);
	if (!opened->source)
		return pl_fail_refused(locator->diag, "%s", opened->error);
	opened->is_explicit = true;
	return pl_vec_push(&locator->explicit, number);
}

static int find_announced(struct locator *locator)
{
	const struct pl_timeline *timeline = locator->timeline;
	struct announcement {
		const void *process, *name;
	} key;
	struct pl_table seen = { .key_size = sizeof(key), .entry_size = sizeof(key) };
	struct pl_candidates candidates = {};
	int err = 0;

	pl_vec_for_each(marker, &timeline->mappings) {
		struct choice choice = { .owner = { .process = marker->process,
						    .marker = marker } };

		key = (struct announcement){ .process = marker->process, .name = marker->name };
		if (err || !marker->process || marker->process == &timeline->kernel ||
		    !pl_is_dump_name(marker->name, &choice.pid) || pl_table_find(&seen, &key))
			continue;
		locator->attachment->nr_announced++;
		candidates.paths.nr = 0;
		if (!pl_table_add(&seen, &key))
			err = -ENOMEM;
		if (pl_stored_sources_suffice(locator->attachment, marker->process->pid))
			continue;
		err = err ?: pl_search_moved(&locator->search, marker->name, marker->process,
					     &candidates);
		err = err ?: pl_search_listed(&locator->search, choice.pid, false, &candidates);
		err = err ?: choose(locator, &choice, &candidates);
	}
	pl_table_free(&seen);
	pl_vec_free(&candidates.paths);
	return err;
}

/* Whether it could be running code that no file holds. */
static bool may_have_jit(const struct pl_process *process)
{
	return process->has_anon_code || !process->mappings.regions.nr;
}

static int find_others(struct locator *locator, struct pl_process *process)
{
	struct choice dump = { .owner.process = process, .pid = process->pid }, map = dump;
	const size_t *chosen = &locator->dump_choice[process->index];
	struct pl_search *search = &locator->search;
	struct pl_candidates candidates = {};
	int err = 0;

	if (pl_stored_sources_suffice(locator->attachment, process->pid))
		return 0;
	/* The marker can be lost, or made before the recording began. */
	if (!*chosen) {
		err = pl_search_listed(search, process->pid, false, &candidates);
		err = err ?: choose(locator, &dump, &candidates);
	}

	candidates.paths.nr = 0;
	if (!err && *chosen) {
		dump = locator->choices.at[*chosen - 1];
		map.pid = dump.pid;
		if (dump.owner.source)
			err = pl_search_beside(search, dump.owner.source->path, map.pid,
					       &candidates);
	}
	map.is_map = true;
	if (!err && (*chosen || may_have_jit(process))) {
		err = pl_search_container(search, process, &map.pid, &candidates);
		err = err ?: pl_search_listed(search, map.pid, true, &candidates);
		err = err ?: pl_search_listed(search, process->pid, true, &candidates);
		err = err ?: choose(locator, &map, &candidates);
	}
	pl_vec_free(&candidates.paths);
	return err;
}

/* Only processes that mapped one file, as a server's forked workers do, can share a dump. */
static bool may_share(const struct choice *a, const struct choice *b)
{
	const struct pl_mapping *one = a->owner.marker, *other = b->owner.marker;

	if (a->is_map)
		return !compare_choices(a, b) &&
		       a->owner.process->family != b->owner.process->family &&
		       a->owner.process->pid == b->owner.process->pid;
	return one && other && one->name == other->name && one->ino && one->ino == other->ino &&
	       one->maj == other->maj && one->min == other->min &&
	       a->owner.process->pid != b->owner.process->pid &&
	       (a->owner.process->family == b->owner.process->family ||
		(!one->moment.time && !other->moment.time));
}

static void settle_rivals(struct locator *locator)
{
	struct choice *choices = locator->choices.at;

	pl_vec_for_each(choice, &locator->choices) {
		struct opened *opened;

		if (!choice->owner.source)
			continue;
		opened = opened_at(locator, choice->opened);
		if (!opened->best || compare_choices(choice, &choices[opened->best - 1]) > 0)
			opened->best = choice - choices + 1;
	}
	pl_vec_for_each(choice, &locator->choices) {
		const struct choice *best;

		if (!choice->owner.source)
			continue;
		best = &choices[opened_at(locator, choice->opened)->best - 1];
		if (choice == best || may_share(choice, best))
			continue;
		add_reason(choice, "%s (it suits process %d better)", choice->owner.source->path,
			   best->owner.process->pid);
		choice->owner.source = NULL;
	}
}

/* A file that has only a pid in its name is found by each program that ran under that pid. */
static bool is_used_by_namesake(const struct locator *locator, const struct choice *choice)
{
	pl_vec_for_each(other, &locator->choices) {
		if (other->owner.source && other->is_map == choice->is_map &&
		    other->owner.process->pid == choice->owner.process->pid)
			return true;
	}
	return false;
}

/* Keeps what a warning will need, if the lack of this file can matter. */
static int note_missing(struct locator *locator, struct choice *choice)
{
	const struct pl_mapping *marker = choice->owner.marker;
	struct pl_attachment *attachment = locator->attachment;
	struct pl_missing missing = { .process = choice->owner.process, .file = "dump" };

	/* Its packs, or the recording's own copy, have taken the place of the file. */
	if (missing.process->was_injected ||
	    pl_has_stored_source(attachment, missing.process, choice->is_map))
		return 0;
	attachment->nr_missing += !!marker;
	/* A file that only has the pid in its name matters if there was code for it to name. */
	if (!marker && !(choice->any_rejected && missing.process->has_anon_code))
		return 0;
	if (!marker && is_used_by_namesake(locator, choice))
		return 0;
	if (marker)
		missing.file = pl_basename(marker->name);
	else if (choice->is_map)
		missing.file = "perf map";
	if (choice->nr_reasons > MAX_REASONS)
		pl_puts(&choice->reasons, " and more");
	missing.tried = pl_pool_string(&attachment->texts, pl_buffer_string(&choice->reasons),
				       choice->reasons.size);
	if (!missing.tried || choice->reasons.failed)
		return -ENOMEM;
	return pl_vec_push(&attachment->missing, missing);
}

static int adopt(struct locator *locator, const struct choice *choice)
{
	struct opened *opened = opened_at(locator, choice->opened);
	const struct pl_timeline *timeline = locator->timeline;
	struct pl_jit_source *source = opened->source;

	if (!opened->is_used)
		source->clock.kind = pl_jit_clock_kind(timeline, source,
						       pl_jit_announced(timeline, &choice->owner));
	/* The packs hide the evidence on the clocks: a second estimate would be worse. */
	if (choice->owner.process->was_injected && source->clock.kind == PL_CLOCK_ESTIMATED)
		return 0;
	if (!opened->is_used) {
		if (pl_vec_push(&locator->attachment->sources, source))
			return -ENOMEM;
		opened->is_used = true;
		source->number = locator->attachment->sources.nr - 1;
	}
	if (locator->diag->verbose)
		pl_note(locator->diag, "process %d: using %s", choice->owner.process->pid,
			source->path);
	return pl_vec_push(&locator->attachment->owners, choice->owner);
}

static int hand_over(struct locator *locator)
{
	int err = 0;

	settle_rivals(locator);
	pl_vec_for_each(choice, &locator->choices) {
		if (choice->owner.source)
			err = err ?: adopt(locator, choice);
		else
			err = err ?: note_missing(locator, choice);
	}
	pl_vec_for_each(number, &locator->explicit) {
		const struct opened *opened = opened_at(locator, *number);

		if (!opened->is_used && !err &&
		    !(opened->best &&
		      locator->choices.at[opened->best - 1].owner.process->was_injected))
			pl_warn(locator->diag, PL_WARN_DUMP_UNUSED,
				"%s: not used, since it suits no process in %s; check that both are from one run",
				opened->source->path, locator->timeline->rec->file.path);
	}
	return err;
}

int pl_locate_sources(struct pl_attachment *attachment, const struct pl_jit_options *options,
		      struct pl_diag *diag)
{
	const struct pl_timeline *timeline = attachment->timeline;
	struct locator locator = {
		.attachment = attachment,
		.timeline = timeline,
		.diag = diag,
		.opened = PL_TABLE(struct opened, key),
		.dump_choice = calloc(timeline->processes.nr + 1, sizeof(size_t)),
	};
	int err;

	if (!locator.dump_choice)
		return -ENOMEM;
	err = pl_search_start(&locator.search, timeline, options, diag);
	for (size_t i = 0; !err && i < options->nr_dumps; i++)
		err = open_explicit(&locator, options->dumps[i]);
	err = err ?: find_announced(&locator);
	pl_vec_for_each(process, &timeline->processes)
		err = err ?: find_others(&locator, *process);
	err = err ?: hand_over(&locator);

	pl_vec_for_each(choice, &locator.choices)
		pl_buffer_free(&choice->reasons);
	pl_table_for_each(struct opened, opened, &locator.opened) {
		if (!opened->is_used && !options->open)
			pl_jit_source_free(opened->source);
		free(opened->error);
	}
	pl_table_free(&locator.opened);
	pl_vec_free(&locator.choices);
	pl_vec_free(&locator.explicit);
	pl_search_free(&locator.search);
	free(locator.dump_choice);
	return err;
}
