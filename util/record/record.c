// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <unistd.h>

#include "util/base/warnings.h"
#include "util/record/describe.h"
#include "util/record/record.h"
#include "util/record/store.h"
#include "util/record/synthesize.h"
#include "util/record/workload.h"

#define NSEC_PER_MSEC		UINT64_C(1000000)
/* Batches wait until building their timelines takes a twentieth of the time, within limits. */
#define EPOCH_COST_FACTOR	20
#define LONGEST_EPOCH		(300 * NSEC_PER_MSEC)
#define LARGEST_EPOCH		(16 << 20)

struct recorder {
	const struct pl_record_options *options;
	struct pl_diag *diag;
	struct pl_record_plan plan;
	struct pl_environment environment;
	struct pl_workload workload;
	struct pl_id_list threads;
	struct pl_counters counters;
	struct pl_drain *drain;
	struct pl_batch batch;
	struct pl_recording rec;	/* only its header and path */
	struct pl_record_output output;
	struct pl_record_store store;
};

static const struct pl_event *tracker_of(const struct recorder *self)
{
	return self->counters.evlist.events.at[self->plan.tracker];
}

/* All that can fail comes before the command starts, and before any file is replaced. */
static int prepare(struct recorder *self)
{
	const struct pl_record_options *options = self->options;
	bool attaches = pl_record_attaches(options);
	struct pl_diag *diag = self->diag;
	int err = pl_record_plan_make(&self->plan, options, diag);

	err = err ?: pl_list_threads(options, &self->threads, diag);
	err = err ?: pl_environment_make(&self->environment, options->jit && !attaches, diag);
	err = err ?: pl_workload_prepare(&self->workload, options->command,
					 self->environment.entries.at,
					 !strcmp(options->output, "-"), diag);
	if (!err && !attaches)
		err = pl_vec_push(&self->threads, self->workload.pid);
	err = err ?: pl_record_output_open(&self->output, options->output, diag);
	err = err ?: pl_counters_open(&self->counters, &self->plan, &self->threads, diag);
	err = err ?: pl_record_describe(&self->rec.header, &self->plan, &self->counters, diag);
	if (err)
		return err;
	self->rec.file.path = self->output.file.path;
	self->store = (struct pl_record_store){
		.opened = &self->counters.evlist,
		.rec = &self->rec,
		.output = &self->output,
		.leftovers = pl_leftovers_new(&self->environment, options->command),
	};
	return self->store.leftovers ? 0 : -ENOMEM;
}

static bool samples_kernel(const struct recorder *self)
{
	pl_vec_for_each(event, &self->plan.events.list) {
		if (!pl_attr_has(&event->attr, PL_ATTR_EXCLUDE_KERNEL))
			return true;
	}
	return false;
}

static int start(struct recorder *self)
{
	const struct pl_record_options *options = self->options;
	int err = pl_drain_start(&self->drain, &self->counters, self->diag);

	if (!err && samples_kernel(self))
		err = pl_synthesize_kernel(&self->batch, tracker_of(self));
	/* The mappings are read last, so that none can slip between them and the kernel's. */
	if (!err && pl_record_attaches(options)) {
		pl_counters_enable(&self->counters,
				   options->delay_ms ? self->plan.tracker : PL_ALL_EVENTS);
		err = pl_synthesize_threads(&self->batch, tracker_of(self), &self->threads);
	}
	err = err ?: pl_workload_start(&self->workload, self->diag);
	return err ?: pl_record_output_begin(&self->output, &self->rec.header,
					     options->compression_level, self->diag);
}

static int store_waiting(struct recorder *self)
{
	return pl_drain_take(self->drain, &self->batch) ?:
	       pl_record_store_batch(&self->store, &self->batch, self->diag);
}

/* A command that is recorded decides for itself what a signal means, and we outlive it. */
static bool is_over(const struct recorder *self)
{
	if (self->options->command[0] && !self->workload.pid)
		return true;
	return pl_record_attaches(self->options) &&
	       (self->workload.is_interrupted || pl_drain_is_idle(self->drain));
}

static int follow(struct recorder *self)
{
	struct pollfd waits[] = {
		{ .fd = self->workload.signal_fd, .events = POLLIN },
		{ .fd = pl_drain_fd(self->drain), .events = POLLIN },
	};
	u64 now = pl_clock_ns(CLOCK_MONOTONIC), due = now;
	u64 enable_at = self->options->delay_ms ? now + self->options->delay_ms * NSEC_PER_MSEC : 0;
	int err = pl_record_store_batch(&self->store, &self->batch, self->diag);

	while (!err && !is_over(self)) {
		u64 wait_ms = min(pl_sub_saturating(enable_at, now) / NSEC_PER_MSEC + 1, INT32_MAX);

		poll(waits, ARRAY_SIZE(waits), enable_at ? (int)wait_ms : -1);
		now = pl_clock_ns(CLOCK_MONOTONIC);
		if (enable_at && now >= enable_at) {
			pl_counters_enable(&self->counters, PL_ALL_EVENTS);
			enable_at = 0;
		}
		if (waits[0].revents)
			pl_workload_take_signals(&self->workload);
		if (pl_drain_backlog(self->drain) < LARGEST_EPOCH && now < due)
			continue;
		err = store_waiting(self);
		due = now + min(EPOCH_COST_FACTOR * self->store.epoch_cost, LONGEST_EPOCH);
	}
	return err;
}

/* The kernel reports a loss with the next record that fits, and none may have come. */
static int store_last_loss(struct recorder *self)
{
	u64 nr_lost = pl_counters_nr_lost(&self->counters);
	const struct pl_event *tracker = tracker_of(self);
	struct pl_body body = {
		.type = PERF_RECORD_LOST,
		.lost.id = pl_word(&tracker->ids, 0),
		.lost.lost = pl_sub_saturating(nr_lost, self->store.nr_lost),
		.id.time = self->store.last_time,
	};

	if (!body.lost.lost)
		return 0;
	pl_batch_free(&self->batch);
	return pl_batch_add(&self->batch, tracker, &body) ?:
	       pl_record_store_batch(&self->store, &self->batch, self->diag);
}

static int stop(struct recorder *self)
{
	int err;

	pl_counters_disable(&self->counters);
	pl_drain_stop(self->drain);
	err = store_waiting(self);
	err = err ?: store_last_loss(self);
	err = err ?: pl_record_store_describe(&self->store);
	return err ?: pl_record_output_finish(&self->output, self->diag);
}

/* What was written stays readable, and is finished if there is room for that. */
static void give_up(struct recorder *self)
{
	struct pl_diag unused = {};

	pl_counters_disable(&self->counters);
	if (!pl_header_has(&self->rec.header, HEADER_SAMPLE_TIME) &&
	    !pl_record_store_describe(&self->store))
		pl_record_output_finish(&self->output, &unused);
}

static void warn_of_stacks(const struct recorder *self)
{
	const struct pl_chain_counts *counts = pl_chain_maker_counts(self->store.chains);
	u64 nr_truncated = counts->too_deep + counts->no_rule;

	if (self->diag->verbose)
		pl_note(self->diag, "stacks: %" PRIu64 " in all, %" PRIu64 " joined to earlier ones, %" PRIu64 " truncated",
			counts->stacks, counts->joined, nr_truncated);
	if (nr_truncated * 100 <= counts->stacks)
		return;
	pl_warn(self->diag, PL_WARN_RECORD_TRUNCATED,
		"%" PRIu64 " of %" PRIu64 " stacks start at [truncated]: %" PRIu64 " are deeper than the %u bytes that are copied, and %" PRIu64 " pass through code that has neither unwind tables nor frame pointers",
		nr_truncated, counts->stacks, counts->too_deep,
		self->plan.events.list.at[0].attr.sample_stack_user, counts->no_rule);
}

static void warn_of_runtimes(const struct recorder *self)
{
	if (!self->options->jit || pl_record_attaches(self->options))
		return;
	pl_for_each_runtime(runtime) {
		const char *obstacle = runtime->find_obstacle ? runtime->find_obstacle() : NULL;

		if (obstacle && pl_leftovers_saw(self->store.leftovers, runtime))
			pl_warn(self->diag, PL_WARN_RUNTIME_NOT_TURNED_ON,
				"the functions that %s compiled have no names, since %s",
				runtime->name, obstacle);
	}
}

static void sum_up(const struct recorder *self)
{
	const struct pl_record_store *store = &self->store;
	u64 size = self->output.size;
	struct stat info;

	if (store->nr_lost)
		pl_warn(self->diag, PL_WARN_RECORDS_LOST,
			"%" PRIu64 " samples or other records were lost, beside the %" PRIu64 " samples that were kept; give a larger -m, or a lower -F",
			store->nr_lost, store->nr_samples);
	if (store->nr_throttled)
		pl_warn(self->diag, PL_WARN_RECORD_THROTTLED,
			"the kernel paused sampling %" PRIu64 " time%s, since samples came faster than kernel.perf_event_max_sample_rate; sample less often",
			store->nr_throttled, pl_plural(store->nr_throttled));
	if (store->chains)
		warn_of_stacks(self);
	warn_of_runtimes(self);
	if (!pl_record_output_is_pipe(&self->output) && !stat(self->output.file.path, &info))
		size = info.st_size;
	pl_note(self->diag, "wrote %" PRIu64 " sample%s to %s (%.3f MB)", store->nr_samples,
		pl_plural(store->nr_samples), self->output.file.path, size / 1e6);
}

static void release(struct recorder *self)
{
	pl_drain_free(self->drain);
	pl_batch_free(&self->batch);
	pl_record_store_free(&self->store);
	pl_counters_close(&self->counters);
	self->drain = NULL;
}

int pl_record(const struct pl_record_options *options, struct pl_record_result *result,
	      struct pl_diag *diag)
{
	struct recorder self = { .options = options, .diag = diag };
	int err = prepare(&self);

	err = err ?: start(&self);
	if (!err) {
		err = follow(&self);
		err = err ?: stop(&self);
		if (err)
			give_up(&self);
		else
			sum_up(&self);
	}
	release(&self);
	result->is_file = !err && !pl_record_output_is_pipe(&self.output);
	pl_record_output_close(&self.output);
	if (err && err != -EPIPE && self.workload.pid && self.workload.socket < 0)
		pl_note(diag, "recording has failed, but %s runs on: %s", options->command[0],
			diag->error.text);
	if (!err && pl_record_attaches(options) && self.workload.pid)
		kill(self.workload.pid, SIGTERM);
	pl_workload_finish(&self.workload);
	if (self.store.leftovers && !options->keep_dumps)
		pl_leftovers_remove(self.store.leftovers, true, diag);

	result->status = pl_record_attaches(options) && !err ? 0 : self.workload.status;
	result->wants_hardware_trace = self.plan.events.wants_hardware_trace;
	pl_leftovers_free(self.store.leftovers);
	pl_environment_free(&self.environment);
	pl_header_free(&self.rec.header);
	pl_record_plan_free(&self.plan);
	pl_vec_free(&self.threads);
	return err;
}
