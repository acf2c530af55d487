// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/profile/cut-stacks.h"
#include "util/record/summary.h"

/* A runtime with a smaller share of the samples is likely just a part of some script. */
#define NOTABLE_PERCENT 10
/* Nobody records a shorter command for being slow. */
#define NOTABLE_SECONDS 1

static void put_depth_cause(struct pl_buffer *out, const struct pl_record_store *store,
			    const struct pl_record_options *options)
{
	u32 size = store->opened->events.at[0]->attr.sample_stack_user;

	pl_printf(out, "are deeper than the %u bytes that the kernel copies", size);
	if (size == PL_MAX_STACK_DUMP)
		pl_puts(out, " at most");
	else if (options->call_graph.dump_size)
		pl_puts(out, " (leave that size out of --call-graph)");
	else if (options->ring_size)
		pl_puts(out, " (give a larger -m)");
	else
		pl_puts(out, " (raise 'ulimit -l' to 8192)");
}

static void warn_of_stacks(const struct pl_record_store *store,
			   const struct pl_record_options *options, struct pl_diag *diag)
{
	const struct pl_chain_counts *counts = pl_chain_maker_counts(store->chains);
	u64 nr_truncated = counts->too_deep + counts->no_rule;
	PL_SCOPED_BUFFER(causes);

	if (diag->verbose)
		pl_note(diag,
			"stacks: %" PRIu64 " in all, %" PRIu64 " joined to earlier ones, %" PRIu64 " truncated",
			counts->stacks, counts->joined, nr_truncated);
	if (!pl_truncations_matter(nr_truncated, counts->stacks))
		return;
	if (counts->too_deep) {
		pl_printf(&causes, "%" PRIu64 " ", counts->too_deep);
		put_depth_cause(&causes, store, options);
	}
	if (counts->no_rule)
		pl_printf(&causes, "%s%" PRIu64 " pass through code that has neither unwind tables nor frame pointers",
			  causes.size ? ", and " : "", counts->no_rule);
	pl_warn(diag, PL_WARN_STACKS_CUT, "%" PRIu64 " of %" PRIu64 " stacks start at [truncated]: %s",
		nr_truncated, counts->stacks, pl_buffer_string(&causes));
}

static bool is_notable(const struct pl_record_store *store, u64 nr_samples)
{
	return nr_samples && nr_samples * 100 >= store->rounds.nr_samples_written * NOTABLE_PERCENT;
}

static void warn_of_runtime(const struct pl_record_store *store, const struct pl_runtime *runtime,
			    bool was_started, struct pl_diag *diag)
{
	struct pl_runtime_use use = pl_writers_use(store->writers, runtime);
	const char *obstacle = runtime->find_obstacle ? runtime->find_obstacle() : NULL;

	if (was_started && obstacle && is_notable(store, use.nr_samples))
		pl_warn(diag, PL_WARN_RUNTIME_NOT_TURNED_ON,
			"the functions that %s compiled have no names, since %s", runtime->name,
			obstacle);
	if (is_notable(store, use.nr_samples_too_old))
		pl_warn(diag, PL_WARN_RUNTIME_NOT_TURNED_ON,
			"%s is too old to name the functions that it runs, so stacks show only its own; use %s %s or later",
			use.old_file, runtime->name, runtime->first_version);
}

void pl_record_warn(const struct pl_record_store *store, const struct pl_record_options *options,
		    struct pl_diag *diag)
{
	if (store->nr_lost)
		pl_warn(diag, PL_WARN_RECORDS_LOST,
			"%" PRIu64 " samples or other records were lost, beside the %" PRIu64 " samples that were kept; give a larger -m, or a lower -F",
			store->nr_lost, store->rounds.nr_samples_written);
	if (store->nr_throttled)
		pl_warn(diag, PL_WARN_RECORD_THROTTLED,
			"the kernel paused sampling %" PRIu64 " time%s, since samples came faster than kernel.perf_event_max_sample_rate; sample less often",
			store->nr_throttled, pl_plural(store->nr_throttled));
	if (store->chains)
		warn_of_stacks(store, options, diag);
	pl_for_each_runtime(runtime) {
		if (options->jit)
			warn_of_runtime(store, runtime, !pl_record_attaches(options), diag);
	}
}

static double seconds(struct timeval time)
{
	return time.tv_sec + time.tv_usec / 1e6;
}

void pl_record_note_unseen_time(const struct pl_workload *workload,
				const struct pl_record_options *options, bool samples_kernel,
				struct pl_diag *diag)
{
	double in_kernel = seconds(workload->usage.ru_stime);
	double on_cpu = seconds(workload->usage.ru_utime) + in_kernel;
	double elapsed = (workload->ended - workload->started) / 1e9;

	/* Whoever chooses the events knows what they leave out. */
	if (options->nr_events || elapsed < NOTABLE_SECONDS)
		return;
	if (on_cpu < elapsed / 4 && !options->off_cpu)
		pl_note(diag,
			"%s used a CPU for only %.2f of its %.2f seconds; to see where it waited, record with --off-cpu",
			options->command[0], on_cpu, elapsed);
	else if (in_kernel > on_cpu / 2 && !samples_kernel)
		pl_note(diag,
			"%s spent %.2f of its %.2f CPU seconds in the kernel, which has no samples; for those, record as root, or with kernel.perf_event_paranoid at 1",
			options->command[0], in_kernel, on_cpu);
}

void pl_record_sum_up(const struct pl_record_store *store, const struct pl_record_options *options,
		      struct pl_diag *diag)
{
	const struct pl_record_output *output = store->output;
	u64 nr_samples = store->rounds.nr_samples_written, size = output->size;
	bool is_usual = !strcmp(options->output, "perf.data");
	PL_SCOPED_BUFFER(next_step);
	struct stat info;

	if (!pl_record_output_is_pipe(output) && !fstat(output->fd, &info)) {
		size = info.st_size;
		pl_printf(&next_step, "; see them with 'perf-lite report%s%s%s'",
			  options->off_cpu ? " --off-cpu" : "", is_usual ? "" : " -i ",
			  is_usual ? "" : options->output);
	}
	pl_note(diag, "wrote %" PRIu64 " sample%s to %s (%.3f MB)%s", nr_samples,
		pl_plural(nr_samples), output->file.path, size / 1e6,
		nr_samples > 1 ? pl_buffer_string(&next_step) : "");
}
