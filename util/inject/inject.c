// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>
#include <unistd.h>

#include "util/attach/inputs.h"
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/inject/buildid-cache.h"
#include "util/inject/embed.h"
#include "util/inject/find-uses.h"
#include "util/inject/inject.h"
#include "util/inject/lost-packs.h"
#include "util/inject/merge.h"
#include "util/inject/store.h"
#include "util/symbol/build-id.h"

#define HUGE_PAGE_SIZE	(2 << 20)
#define HUGE_HEAP_SIZE	(12 << 20)

struct injection {
	struct pl_recording *rec;
	const struct pl_inject_options *options;
	struct pl_diag *diag;
	struct pl_outfile out;
	struct pl_timeline timeline;
	struct pl_attachment *attachment;
	struct pl_trace *trace;
	struct pl_uses uses;
	struct pl_packing packing;
	struct pl_edits edits;
	bool has_mmap2, has_aux_trace;
};

static int note_record(void *context, const struct pl_record *record, struct pl_diag *diag)
{
	struct injection *injection = context;

	injection->has_mmap2 |= record->type == PERF_RECORD_MMAP2;
	injection->has_aux_trace |= record->type == PERF_RECORD_AUXTRACE;
	return 0;
}

static int open_output(struct injection *injection)
{
	int err = pl_spare_inputs(&injection->timeline, injection->options->output,
				  injection->diag);

	err = err ?: pl_outfile_open(&injection->out, injection->options->output,
				     injection->rec->file.stat.st_mode, injection->diag);
	if (!err && injection->out.direct && isatty(injection->out.fd))
		return pl_fail_refused(injection->diag,
				       "%s: a terminal cannot take a recording; name a file with -o",
				       injection->out.path);
	if (!err && injection->out.direct && injection->options->embed)
		return pl_fail_refused(injection->diag,
				       "%s: only a file can carry the names of its samples; name one with -o",
				       injection->out.path);
	return err;
}

static bool wants_pipe_form(const struct injection *injection)
{
	struct stat info;

	return !strcmp(injection->options->output, "-") ||
	       (!fstat(injection->out.fd, &info) && S_ISFIFO(info.st_mode));
}

static int find_uses(struct injection *injection)
{
	const struct pl_evlist *evlist = &injection->rec->header.evlist;
	struct pl_uses *uses = &injection->uses;
	int err;

	pl_uses_init(uses, &injection->timeline, injection->attachment);
	err = pl_trace_open(&injection->trace, &injection->timeline, injection->diag);
	err = err ?: pl_find_uses(uses, injection->trace, injection->diag);

	injection->packing.uses = uses;
	injection->packing.split = injection->options->split;
	/* A trace that we cannot decode may pass through any function. */
	injection->packing.all = injection->options->all ||
				 (injection->has_aux_trace && !injection->trace) ||
				 (pl_evlist_sample_types(evlist) & PERF_SAMPLE_AUX);
	if (!err && injection->packing.all)
		err = pl_uses_add_all(uses);
	return err ?: pl_uses_sort(uses);
}

static bool was_injected(const struct pl_timeline *timeline)
{
	pl_vec_for_each(process, &timeline->processes) {
		if ((*process)->was_injected)
			return true;
	}
	return false;
}

static int judge(struct injection *injection)
{
	const struct pl_timeline *timeline = &injection->timeline;
	const struct pl_jit_account *account = &injection->uses.account;
	u64 unnamed = pl_jit_account_unnamed(account), in_doubt = pl_jit_account_in_doubt(account);
	bool named_any = pl_jit_account_named(account) || in_doubt || was_injected(timeline) ||
			 (injection->uses.table.nr && !injection->packing.all);
	u32 nr_announced = pl_attachment_nr_announced(injection->attachment);
	u32 nr_missing = pl_attachment_nr_missing(injection->attachment);
	const char *path = injection->rec->file.path;
	struct pl_diag *diag = injection->diag;
	PL_SCOPED_BUFFER(text);

	pl_attachment_warn(injection->attachment, injection->options->strict, diag);
	pl_warn_of_lost_records(timeline, diag);
	pl_trace_warn(injection->trace, diag);
	pl_warn_of_jit_losses(injection->attachment,
			      max(injection->rec->nr_samples, pl_jit_account_total(account)), diag);

	pl_jit_account_describe(account, &text);
	if (nr_announced && !named_any && (unnamed || !timeline->sources.nr))
		return pl_fail_refused(diag,
				       "%s: dumps were announced, but nothing could be named (%s), so nothing is written; %s",
				       path, pl_buffer_string(&text), nr_missing ?
				       "find this run's dumps with --jit-dir or --jit-dump" :
				       "see with perf-lite jitdump that the dumps are whole and from this run, and record without -k if their clock is not the monotonic one");
	if (injection->options->strict && (diag->nr_warnings || unnamed || in_doubt))
		return pl_fail_refused(diag,
				       "%s: something was repaired or lost (%u warning%s; %s), so nothing is written; mend that, or leave out --strict",
				       path, diag->nr_warnings, pl_plural(diag->nr_warnings),
				       pl_buffer_string(&text));
	return 0;
}

/* A plain copy can warn too, and so can the writing itself. */
static int check_strict(const struct injection *injection)
{
	if (injection->options->strict && injection->diag->nr_warnings)
		return pl_fail_refused(injection->diag,
				       "%s: something was repaired or lost, as the warnings say; mend that, or leave out --strict",
				       injection->rec->file.path);
	return 0;
}

static int write_packs(struct injection *injection)
{
	const struct pl_inject_options *options = injection->options;
	char *beside __autofree = pl_dirname(injection->out.direct ? "." : options->output);

	if (!beside)
		return -ENOMEM;
	return pl_store_packs(&injection->packing, options->pack_dir ?: beside,
			      injection->rec->file.stat.st_mode, injection->diag);
}

/* The output is good without the cache, so failing here is only a warning. */
static void cache_packs(struct injection *injection)
{
	char dir[PATH_MAX];
	int err = 0;

	if (!pl_build_id_cache_dir(injection->options->buildid_dir, dir))
		return;
	pl_vec_for_each(planned, &injection->packing.packs)
		err = err ?: pl_buildid_cache_add(dir, (*planned)->path,
						  pl_pack_build_id((*planned)->pack),
						  injection->diag);
	if (err)
		pl_warn(injection->diag, PL_WARN_PACK_NOT_CACHED,
			"the packs are not in the build-id cache, so perf archive will miss them: %s with --buildid-dir",
			err == -ENOMEM ? "out of memory" : injection->diag->error.text);
}

static void summarise(const struct injection *injection)
{
	const struct pl_packing *packing = &injection->packing;
	size_t nr_maps = 0, nr_dumps = 0, nr_functions = 0;
	PL_SCOPED_BUFFER(text);

	pl_vec_for_each(source, &injection->timeline.sources) {
		nr_maps += (*source)->is_map;
		nr_dumps += !(*source)->is_map;
		pl_vec_for_each(function, &(*source)->functions)
			nr_functions += !function->moved_from;
	}
	pl_printf(&text, "%zu dump%s", nr_dumps, pl_plural(nr_dumps));
	if (nr_maps)
		pl_printf(&text, " and %zu perf map%s", nr_maps, pl_plural(nr_maps));
	pl_printf(&text, ": %zu function%s loaded, %zu kept", nr_functions, pl_plural(nr_functions),
		  packing->nr_kept);
	if (packing->packs.nr == 1)
		pl_printf(&text, " in %s", packing->packs.at[0]->path);
	else if (packing->packs.nr)
		pl_printf(&text, " in %zu %s", packing->packs.nr, packing->split ? "files" : "packs");
	pl_note(injection->diag, "%s", pl_buffer_string(&text));

	text.size = 0;
	pl_jit_account_describe(&injection->uses.account, &text);
	pl_note(injection->diag, "%s", pl_buffer_string(&text));
}

/*
 * Indexing a large dump fills megabytes of tables, and their page faults are a seventh of the run.
 * Once this block is freed, malloc() hands its addresses out again, with the advice in force.
 */
static void put_heap_on_huge_pages(void)
{
	void *block = aligned_alloc(HUGE_PAGE_SIZE, HUGE_HEAP_SIZE);

	if (block)
		madvise(block, HUGE_HEAP_SIZE, MADV_HUGEPAGE);
	free(block);
}

static int prepare_jit(struct injection *injection, const struct pl_jit_options *jit_options)
{
	struct pl_jit_options exhaustive = *jit_options;
	struct pl_diag *diag = injection->diag;
	int err;

	put_heap_on_huge_pages();
	exhaustive.is_exhaustive = true;
	err = pl_timeline_build(&injection->timeline, injection->rec, note_record, injection, diag);
	err = err ?: pl_recording_check(injection->rec, diag);
	err = err ?: pl_forget_lost_packs(&injection->timeline, jit_options->symfs, diag);
	err = err ?: pl_attach(&injection->attachment, &injection->timeline, &exhaustive, diag);
	err = err ?: open_output(injection);
	err = err ?: find_uses(injection);
	err = err ?: pl_packing_build(&injection->packing, diag);
	err = err ?: judge(injection);
	err = err ?: write_packs(injection);
	err = err ?: pl_merge_packs(&injection->packing, injection->has_mmap2, &injection->edits,
				    diag);
	return err ?: pl_trace_correct_clock(injection->trace, &injection->edits);
}

/* Unwinding passes through JIT code, so only stack dumps need the dumps. */
static int prepare_timeline(struct injection *injection, const struct pl_jit_options *jit_options)
{
	struct pl_recording *rec = injection->rec;
	struct pl_diag *diag = injection->diag;
	int err = pl_timeline_build(&injection->timeline, rec, NULL, NULL, diag);

	err = err ?: pl_recording_check(rec, diag);
	if (!err && (pl_evlist_sample_types(&rec->header.evlist) & PERF_SAMPLE_STACK_USER))
		err = pl_attach(&injection->attachment, &injection->timeline, jit_options, diag);
	return err ?: open_output(injection);
}

static int prepare_copy(struct injection *injection)
{
	int err = pl_recording_scan(injection->rec, NULL, NULL, injection->diag);

	err = err ?: pl_recording_check(injection->rec, injection->diag);
	err = err ?: check_strict(injection);
	return err ?: open_output(injection);
}

static int prepare(struct injection *injection, const struct pl_jit_options *jit_options)
{
	const struct pl_inject_options *options = injection->options;
	const struct pl_build_id_places places = {
		.symfs = jit_options->symfs,
		.cache_dir = options->buildid_dir,
	};
	int err;

	if (!pl_wants_build_ids(&options->build_ids))
		return options->jit ? prepare_jit(injection, jit_options) : prepare_copy(injection);
	err = options->jit ? prepare_jit(injection, jit_options) :
			     prepare_timeline(injection, jit_options);
	return err ?: pl_inject_build_ids(&injection->timeline, &options->build_ids, &places,
					  &injection->edits, injection->diag);
}

static int embed(struct injection *injection, const struct pl_jit_options *jit_options)
{
	const struct pl_embed_options options = {
		.path = injection->out.path,
		.jit = jit_options,
		.kallsyms = injection->options->kallsyms,
		.vmlinux = injection->options->vmlinux,
		.original = injection->rec,
		.warns = true,
		.warned_of_jit = injection->options->jit,
	};

	return pl_embed(injection->out.fd, &options, NULL, injection->diag);
}

int pl_inject(struct pl_recording *rec, const struct pl_inject_options *options,
	      const struct pl_jit_options *jit_options, struct pl_diag *diag)
{
	struct injection injection = {
		.rec = rec,
		.options = options,
		.diag = diag,
		.timeline.rec = rec,
	};
	int err = prepare(&injection, jit_options);

	err = err ?: pl_recording_write(rec, &injection.edits, &injection.out,
					wants_pipe_form(&injection), diag);
	if (!err && options->embed)
		err = embed(&injection, jit_options);
	err = err ?: check_strict(&injection);
	err = err ?: pl_outfile_commit(&injection.out, diag);
	if (!err && options->jit) {
		cache_packs(&injection);
		summarise(&injection);
	}
	pl_edits_free(&injection.edits);
	pl_packing_free(&injection.packing);
	pl_uses_free(&injection.uses);
	pl_trace_free(injection.trace);
	pl_timeline_free(&injection.timeline);
	pl_attachment_free(injection.attachment);
	pl_outfile_close(&injection.out);
	return err;
}
