// SPDX-License-Identifier: GPL-2.0-only
/*
 * Warning of dumps and maps that were not found. This comes before the samples are named, so that
 * it precedes any output. A system-wide recording has many such processes that hardly ran, so the
 * samples are counted first.
 */
#include "util/attach/internal.h"
#include "util/base/warnings.h"
#include "util/data/pass.h"

/* With hundreds of containers missing, the first few say all that there is to say. */
#define MAX_WARNINGS 5UL

struct census {
	const struct pl_timeline *timeline;
	u64 *of_family;		/* samples, by the index of the family's first process */
};

static int count_sample(void *context, unsigned int worker, const struct pl_record *record,
			struct pl_diag *diag)
{
	const struct census *census = context;
	const struct pl_process *process;
	struct pl_moment moment;
	struct pl_sample sample;

	/* The command's own pass reports a damaged sample. */
	if (record->type != PERF_RECORD_SAMPLE ||
	    pl_recording_sample(census->timeline->rec, record, NULL, &sample, diag))
		return 0;
	moment = pl_timeline_moment(census->timeline, sample.id.time, record->offset);
	process = pl_timeline_process(census->timeline, sample.id.pid, moment, NULL);
	if (process)
		__atomic_add_fetch(&census->of_family[process->family->index], 1, __ATOMIC_RELAXED);
	return 0;
}

static bool has_hardware_trace(const struct pl_recording *rec)
{
	pl_vec_for_each(landmark, &rec->landmarks) {
		if (landmark->type == PERF_RECORD_AUXTRACE)
			return true;
	}
	return false;
}

static int compare_weights(const void *left, const void *right)
{
	const struct pl_missing *a = left, *b = right;
	int order = cmp_int(b->nr_samples, a->nr_samples);

	order = order ?: cmp_int(a->process->index, b->process->index);
	return order ?: strcmp(a->file, b->file);
}

/* Sorts ->missing with the most sampled first. *@nr becomes the number that matter. */
static int weigh_missing(struct pl_attachment *attachment, size_t *nr, struct pl_diag *diag)
{
	static const struct pl_pass pass = { .stage = "counting samples", .record = count_sample };
	const struct pl_timeline *timeline = attachment->timeline;
	u64 *of_family __autofree = calloc(timeline->processes.nr, sizeof(*of_family));
	struct census census = { .timeline = timeline, .of_family = of_family };
	u64 total = 0;
	int err;

	if (!of_family)
		return -ENOMEM;
	err = pl_pass_in_file_order(timeline->rec, &pass, &census, diag);
	if (err)
		return err;
	*nr = 0;
	pl_vec_for_each(missing, &attachment->missing) {
		missing->nr_samples = of_family[missing->process->family->index];
		total += missing->nr_samples;
		*nr += !!missing->nr_samples;
	}
	if (!pl_matters(total, timeline->rec->nr_samples, diag))
		*nr = 0;
	pl_vec_sort(&attachment->missing, compare_weights);
	return 0;
}

int pl_warn_of_missing(struct pl_attachment *attachment, struct pl_diag *diag)
{
	size_t nr = attachment->missing.nr, nr_shown;
	int err = 0;

	if (nr && !attachment->is_exhaustive && !diag->verbose &&
	    !has_hardware_trace(attachment->timeline->rec))
		err = weigh_missing(attachment, &nr, diag);
	if (err)
		return err;
	nr_shown = diag->verbose ? nr : min(nr, MAX_WARNINGS);
	for (size_t i = 0; i < nr_shown; i++) {
		const struct pl_missing *missing = &attachment->missing.at[i];

		pl_warn(diag, PL_WARN_DUMP_MISSING,
			"process %d (%s): found no usable %s; tried %s; name its folder with --jit-dir, or the file with --jit-dump",
			missing->process->pid, missing->process->comm ?: "unnamed", missing->file,
			missing->tried);
	}
	if (nr > nr_shown)
		pl_warn(diag, PL_WARN_DUMP_MISSING,
			"%zu more dumps or maps are missing or unusable; -v lists them",
			nr - nr_shown);
	return 0;
}
