// SPDX-License-Identifier: GPL-2.0-only
#include <malloc.h>
#include <poll.h>
#include <unistd.h>

#include "util/base/warnings.h"
#include "util/record/describe.h"
#include "util/record/leftovers.h"
#include "util/record/record.h"
#include "util/record/summary.h"
#include "util/record/synthesize.h"
#include "util/record/visits.h"
#include "util/record/workload.h"

#define NSEC_PER_MSEC		UINT64_C(1000000)
/* Batches wait until building their timelines takes a fiftieth of the time, within limits. */
#define EPOCH_COST_FACTOR	50
#define LONGEST_EPOCH		(300 * NSEC_PER_MSEC)
#define LARGEST_EPOCH		(16 << 20)
/* A runtime that logs its code late gets this long to do so, unless too much piles up. */
#define LONGEST_HOLD		(600 * NSEC_PER_MSEC)
#define LARGEST_HOLD		(64 << 20)

struct recorder {
	const struct pl_record_options *options;
	struct pl_diag *diag;
	struct pl_record_plan plan;
	struct pl_environment environment;
	struct pl_workload workload;
	struct pl_id_list threads;
	struct pl_counters counters;
	struct pl_drain *drain;
	struct pl_visits visits;
	PL_VEC(struct pl_batch) held;	/* taken from the drain, oldest first */
	struct pl_recording rec;	/* only its header and path */
	struct pl_record_output output;
	struct pl_record_store store;
	struct pl_writers writers;
	struct pl_held_files files;
	bool has_started;		/* the output has begun, and the command, if any, runs */
	bool has_names;			/* they are stored in the recording */
	struct pl_stored_files stored;
};

static const struct pl_event *tracker_of(const struct recorder *self)
{
	return self->counters.evlist.events.at[self->plan.tracker];
}

/* Nothing here starts the command, or replaces a file. */
static int prepare(struct recorder *self)
{
	const struct pl_record_options *options = self->options;
	bool attaches = pl_record_attaches(options);
	struct pl_diag *diag = self->diag;
	int err = pl_record_plan_make(&self->plan, options, diag);

	err = err ?: pl_list_threads(options, &self->threads, diag);
	err = err ?: pl_record_output_open(&self->output, options->output, diag);
	err = err ?: pl_environment_make(&self->environment, options->jit && !attaches, diag);
	err = err ?: pl_workload_prepare(&self->workload, options->command,
					 self->environment.entries.at,
					 !strcmp(options->output, "-") ||
					 pl_record_output_is_stdout(&self->output), diag);
	if (!err && !attaches)
		err = pl_vec_push(&self->threads, self->workload.pid);
	err = err ?: pl_counters_open(&self->counters, &self->plan, &self->threads, diag);
	err = err ?: pl_record_describe(&self->rec.header, &self->plan, &self->counters, diag);
	if (err)
		return err;
	self->rec.file = (struct pl_file){ .path = self->output.file.path, .fd = -1 };
	self->store = (struct pl_record_store){
		.opened = &self->counters.evlist,
		.rec = &self->rec,
		.output = &self->output,
		.writers = &self->writers,
		.files = &self->files,
	};
	return 0;
}

static bool samples_kernel(const struct recorder *self)
{
	pl_vec_for_each(event, &self->plan.events.list) {
		if (!pl_attr_has(&event->attr, PL_ATTR_EXCLUDE_KERNEL))
			return true;
	}
	return false;
}

/* Returns an empty batch after the others, or NULL without memory. */
static struct pl_batch *new_batch(struct recorder *self)
{
	return pl_vec_push(&self->held, (struct pl_batch){}) ? NULL : pl_vec_last(&self->held);
}

static int enable_all(struct recorder *self)
{
	u64 now = pl_clock_ns(self->options->clockid);
	struct pl_batch *batch;

	pl_counters_enable(&self->counters, PL_ALL_EVENTS);
	if (!self->options->off_cpu)
		return 0;
	batch = new_batch(self);
	return batch ? pl_synthesize_waits(batch, tracker_of(self), &self->threads, now) : -ENOMEM;
}

static int attach(struct recorder *self)
{
	int err = 0;

	if (self->options->jit)
		err = pl_visits_start(&self->visits, &self->threads, self->diag);
	if (self->options->delay_ms)
		pl_counters_enable(&self->counters, self->plan.tracker);
	else
		err = err ?: enable_all(self);
	/* The mappings are read last, so that none can slip between them and the kernel's. */
	return err ?: pl_synthesize_threads(self->held.at, tracker_of(self), &self->threads);
}

/* The command starts last, so that it never runs for a recording that could not begin. */
static int start(struct recorder *self)
{
	const struct pl_record_options *options = self->options;
	struct pl_batch *first = new_batch(self);
	int err = first ? pl_drain_start(&self->drain, &self->counters, self->diag) : -ENOMEM;

	if (!err && samples_kernel(self))
		err = pl_synthesize_kernel(first, tracker_of(self));
	if (!err && pl_record_attaches(options))
		err = attach(self);
	err = err ?: pl_record_output_begin(&self->output, &self->rec.header,
					    options->compression_level, self->diag);
	if (err)
		return err;
	err = pl_workload_start(&self->workload, self->diag);
	self->has_started = !err;
	if (err)
		pl_record_output_revoke(&self->output);
	else
		pl_record_output_confirm(&self->output);
	return err;
}

static int take_waiting(struct recorder *self)
{
	struct pl_batch *batch = new_batch(self);

	return batch ? pl_drain_take(self->drain, batch) : -ENOMEM;
}

/* Stores the batches whose records are all from before @until. */
static int store_held(struct recorder *self, u64 until)
{
	size_t size = 0;
	int err = 0;

	pl_vec_for_each(batch, &self->held)
		size += batch->bytes.size;
	while (!err && self->held.nr) {
		struct pl_batch *oldest = self->held.at;

		if (oldest->order.nr && pl_vec_last(&oldest->order)->key > until &&
		    size <= LARGEST_HOLD)
			break;
		err = pl_record_store_batch(&self->store, oldest, self->diag);
		size -= oldest->bytes.size;
		pl_batch_free(oldest);
		memmove(oldest, oldest + 1, --self->held.nr * sizeof(*oldest));
	}
	return err;
}

/* The time up to which the runtimes should have logged the code that was sampled. */
static u64 logged_until(const struct recorder *self)
{
	u64 hold = 0;

	pl_for_each_runtime(runtime) {
		if (runtime->interpreter && pl_writers_saw(&self->writers, runtime))
			hold = max(hold, min(runtime->lateness, LONGEST_HOLD));
	}
	if (!hold || !self->store.chains)
		return UINT64_MAX;
	return pl_sub_saturating(pl_clock_ns(self->options->clockid), hold);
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
	int err = store_held(self, UINT64_MAX);

	while (!err && !is_over(self)) {
		u64 wait_ms = min(pl_sub_saturating(enable_at, now) / NSEC_PER_MSEC + 1, INT32_MAX);

		poll(waits, ARRAY_SIZE(waits), enable_at ? (int)wait_ms : -1);
		now = pl_clock_ns(CLOCK_MONOTONIC);
		if (enable_at && now >= enable_at) {
			err = enable_all(self);
			enable_at = 0;
		}
		if (waits[0].revents)
			pl_workload_take_signals(&self->workload);
		if (err || (pl_drain_backlog(self->drain) < LARGEST_EPOCH && now < due))
			continue;
		err = take_waiting(self);
		err = err ?: store_held(self, logged_until(self));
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
	if (!new_batch(self) || pl_batch_add(pl_vec_last(&self->held), tracker, &body))
		return -ENOMEM;
	return store_held(self, UINT64_MAX);
}

static int store_end(struct recorder *self, u64 time)
{
	struct pl_batch *batch;

	if (!self->options->off_cpu)
		return 0;
	batch = new_batch(self);
	if (!batch || pl_synthesize_end(batch, tracker_of(self), &self->threads, time))
		return -ENOMEM;
	return store_held(self, UINT64_MAX);
}

static int stop(struct recorder *self)
{
	u64 now = pl_clock_ns(self->options->clockid);
	int err;

	pl_counters_disable(&self->counters);
	pl_drain_stop(self->drain);
	err = take_waiting(self);
	err = err ?: store_held(self, UINT64_MAX);
	err = err ?: store_last_loss(self);
	err = err ?: store_end(self, now);
	err = err ?: pl_record_store_flush(&self->store, self->diag);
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

static int record_until_end(struct recorder *self)
{
	int err = follow(self);

	err = err ?: stop(self);
	if (err) {
		give_up(self);
		return err;
	}
	pl_record_warn(&self->store, self->options, self->diag);
	/* The kernel tells us the times only of processes that have ended. */
	if (!pl_record_attaches(self->options) && !pl_counters_are_in_use(&self->counters))
		pl_record_note_unseen_time(&self->workload, self->options, samples_kernel(self),
					   self->diag);
	return 0;
}

/* Only the counters can tell whether the command leaves a process behind, so they outlast it. */
static void close_counters(struct recorder *self)
{
	if (self->workload.pid)
		return;
	self->environment.is_in_use |= pl_counters_are_in_use(&self->counters);
	pl_counters_close(&self->counters);
}

static void release(struct recorder *self)
{
	pl_drain_free(self->drain);
	pl_vec_for_each(batch, &self->held)
		pl_batch_free(batch);
	pl_vec_free(&self->held);
	pl_record_store_free(&self->store);
	close_counters(self);
	self->drain = NULL;
}

/* Storing the names takes the most memory, so from here on large blocks go back to the kernel. */
static void spare_memory(void)
{
#ifdef __GLIBC__
	mallopt(M_MMAP_THRESHOLD, 256 * 1024);
	mallopt(M_TRIM_THRESHOLD, 512 * 1024);
	malloc_trim(0);
#endif
}

/* Without its names the recording is still whole, and serves for as long as the files last. */
static void store_names(struct recorder *self)
{
	static const struct pl_jit_options as_found;
	const struct pl_embed_options options = {
		.path = self->output.file.path,
		.jit = &as_found,
	};
	struct pl_diag *diag = self->diag;
	int err;

	spare_memory();
	err = pl_embed(self->output.fd, &options, &self->stored, diag);
	self->has_names = !err;
	if (err)
		pl_warn(diag, PL_WARN_NAMES_NOT_STORED,
			"%s does not carry the names of its samples, so it needs the programs and dumps as they are now: %s",
			options.path, err == -ENOMEM ? strerror(ENOMEM) : diag->error.text);
}

/* The command outlives a failed recording, and what it writes can only be removed after it. */
static void clean_up(struct recorder *self, int err)
{
	const struct pl_record_options *options = self->options;
	bool outlives = err && self->has_started && self->workload.pid;

	if (outlives && err != -EPIPE)
		pl_note(self->diag, "recording has failed, but %s runs on: %s", options->command[0],
			self->diag->error.text);
	if (!err && pl_record_attaches(options) && self->workload.pid)
		kill(self->workload.pid, SIGTERM);
	pl_visits_end(&self->visits, options->keep_dumps || !self->has_names);
	pl_workload_finish(&self->workload);
	close_counters(self);
	if (!options->keep_dumps)
		pl_remove_leftovers(&self->writers, self->has_names ? &self->stored : NULL,
				    self->diag);
	if (!options->keep_dumps && outlives && self->environment.turned_on.nr)
		pl_note(self->diag,
			"%s ran on unrecorded, so the dumps, maps and logs of any runtime that it started since are not removed",
			options->command[0]);
	pl_environment_free(&self->environment);
	pl_workload_free(&self->workload);
}

int pl_record_run(const struct pl_record_options *options, struct pl_record_result *result,
		  struct pl_diag *diag)
{
	struct recorder self = { .options = options, .diag = diag };
	int err;

	pl_writers_init(&self.writers, &self.environment, options->command);
	err = prepare(&self);
	err = err ?: start(&self);
	err = err ?: record_until_end(&self);
	release(&self);
	result->is_file = !err && !pl_record_output_is_pipe(&self.output);
	if (result->is_file)
		store_names(&self);
	pl_held_files_free(&self.files);
	if (!err)
		pl_record_sum_up(&self.store, options, diag);
	pl_record_output_close(&self.output);
	clean_up(&self, err);

	result->status = pl_record_attaches(options) && !err ? 0 : self.workload.status;
	result->wants_hardware_trace = self.plan.events.wants_hardware_trace;
	pl_vec_free(&self.stored);
	pl_writers_free(&self.writers);
	pl_header_free(&self.rec.header);
	pl_record_plan_free(&self.plan);
	pl_vec_free(&self.threads);
	/* Whoever reads the pipe has seen enough. */
	return err == -EPIPE && self.has_started ? 0 : err;
}
