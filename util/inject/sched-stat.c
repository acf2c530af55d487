// SPDX-License-Identifier: GPL-2.0-only
#include "util/attach/inputs.h"
#include "util/data/pass.h"
#include "util/inject/sched-stat.h"
#include "util/inject/stage.h"
#include "util/profile/tracepoint.h"

enum role { ROLE_OTHER, ROLE_SWITCH, ROLE_STAT, ROLE_EXIT };

/* What a worker makes of a record. Only putting them together needs their order. */
struct step {
	enum role role;
	s32 tid;		/* the thread that it speaks of */
	u64 time, period;
	size_t start, size;	/* of the record, among the batch's bytes */
};

struct batch {
	PL_VEC(struct step) steps;
	struct pl_buffer bytes;
};

struct thread {
	s64 tid;
	struct pl_buffer last_switch;	/* empty if there is none */
};

struct merging {
	struct pl_recording *rec;
	struct pl_tracepoints *tracepoints;
	PL_VEC(enum role) roles;	/* by event */
	PL_PER_WORKER(struct batch) batches;
	struct pl_table threads;
	struct pl_file *out;
	struct pl_buffer records;
};

static enum role role_of(const struct pl_event *event)
{
	if (!strcmp(event->name, "sched:sched_switch"))
		return ROLE_SWITCH;
	if (!strcmp(event->name, "sched:sched_process_exit"))
		return ROLE_EXIT;
	return pl_starts_with(event->name, "sched:sched_stat_") ? ROLE_STAT : ROLE_OTHER;
}

static int assign_roles(struct merging *self, struct pl_diag *diag)
{
	const struct pl_recording *rec = self->rec;
	bool has_switch = false, has_stat = false;

	pl_vec_for_each(event, &rec->header.evlist.events) {
		u64 type = (*event)->attr.sample_type;
		enum role role = role_of(*event);

		has_switch |= role == ROLE_SWITCH && (type & PERF_SAMPLE_TID);
		has_stat |= role == ROLE_STAT && (type & PERF_SAMPLE_RAW);
		if (pl_vec_push(&self->roles, role))
			return -ENOMEM;
	}
	if (!has_switch || !has_stat)
		return pl_fail_refused(diag,
				       "%s: -s needs the samples of sched:sched_switch and of a sched:sched_stat_* event; record with perf record -g -e sched:sched_switch -e sched:sched_stat_sleep -e sched:sched_process_exit",
				       rec->file.path);
	if (rec->aux_type)
		return pl_fail_refused(diag,
				       "%s: -s cannot keep a hardware trace; add --itrace to turn it into samples, or record without it",
				       rec->file.path);
	return 0;
}

static int read_sample(const struct merging *self, const struct pl_record *record,
		       struct step *step, struct pl_diag *diag)
{
	const struct pl_event *event;
	struct pl_sample sample;
	u64 pid;
	int err = pl_recording_sample(self->rec, record, &event, &sample, diag);

	if (err)
		return err;
	step->role = self->roles.at[event->index];
	step->tid = sample.id.tid;
	step->time = sample.id.time;
	step->period = sample.period;
	if (step->role != ROLE_STAT)
		return 0;
	if (!pl_tracepoints_get_number(self->tracepoints, event, &sample, "pid", &pid))
		return pl_recording_fail(self->rec, record->offset, diag,
					 "a sample of %s does not say which task it is about",
					 event->name);
	step->tid = pid;
	return 0;
}

static int take_record(void *context, unsigned int worker, const struct pl_record *record,
		       struct pl_diag *diag)
{
	const struct merging *self = context;
	struct batch *batch = pl_per_worker(&self->batches, worker);
	struct step step = { .role = ROLE_OTHER, .start = batch->bytes.size };
	int err = record->type == PERF_RECORD_SAMPLE ? read_sample(self, record, &step, diag) : 0;

	if (err || !pl_stage_can_copy(record->type))
		return err;
	if (step.role == ROLE_OTHER || step.role == ROLE_SWITCH) {
		step.size = record->size;
		pl_put_bytes(&batch->bytes, record->data, record->size);
	}
	return pl_buffer_status(&batch->bytes) ?: pl_vec_push(&batch->steps, step);
}

/* Writes the switch again, with the time of @stat and with its duration as the period. */
static int put_merged(struct merging *self, const struct pl_buffer *last_switch,
		      const struct step *stat, struct pl_diag *diag)
{
	struct pl_record record = pl_record_at(last_switch->data, 0, self->rec->header.swap);
	struct pl_codec codec = pl_encoder(&self->records);
	const struct pl_event *event;
	struct pl_sample sample;
	size_t start;
	int err = pl_recording_sample(self->rec, &record, &event, &sample, diag);

	if (err)
		return err;
	sample.id.time = stat->time;
	sample.period = stat->period;
	start = pl_record_begin(&self->records, record.type, record.misc);
	pl_sample_code(&codec, &event->attr, &sample);
	return pl_record_end(&self->records, start);
}

static int take_step(struct merging *self, const struct batch *batch, const struct step *step,
		     struct pl_diag *diag)
{
	struct thread *thread;
	s64 tid = step->tid;

	if (step->role == ROLE_OTHER) {
		pl_put_bytes(&self->records, batch->bytes.data + step->start, step->size);
		return 0;
	}
	thread = pl_table_add(&self->threads, &tid);
	if (!thread)
		return -ENOMEM;
	if (step->role == ROLE_STAT && !thread->last_switch.size)
		return 0;
	if (step->role == ROLE_STAT)
		return put_merged(self, &thread->last_switch, step, diag);
	if (step->role == ROLE_EXIT) {
		pl_buffer_free(&thread->last_switch);
		return 0;
	}
	thread->last_switch.size = 0;
	pl_put_bytes(&thread->last_switch, batch->bytes.data + step->start, step->size);
	return pl_buffer_status(&thread->last_switch);
}

static int write_batch(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct merging *self = context;
	struct batch *batch = pl_per_worker(&self->batches, worker);
	int err = 0;

	pl_vec_for_each(step, &batch->steps)
		err = err ?: take_step(self, batch, step, diag);
	batch->steps.nr = 0;
	batch->bytes.size = 0;
	return err ?: pl_stage_append_round(self->out, &self->records, diag);
}

static int write_records(void *context, struct pl_file *out, struct pl_diag *diag)
{
	static const struct pl_pass pass = {
		.stage = "merging the scheduler's samples",
		.record = take_record,
		.commit = write_batch,
	};
	struct merging *self = context;
	int err = pl_per_worker_alloc(&self->batches);

	self->out = out;
	self->records.swap = self->rec->header.swap;
	err = err ?: pl_pass_in_time_order(self->rec, &pass, self, diag);
	pl_progress_clear(diag);
	return err;
}

int pl_inject_sched_stat(struct pl_recording *merged, struct pl_recording *rec, const char *output,
			 struct pl_diag *diag)
{
	struct merging self = { .rec = rec, .threads = PL_TABLE(struct thread, tid) };
	const struct pl_stage_writer writer = {
		.output = output,
		.write = write_records,
		.context = &self,
	};
	const struct pl_timeline no_dumps = { .rec = rec };
	int err = pl_recording_scan(rec, NULL, NULL, diag);

	err = err ?: pl_recording_check(rec, diag);
	err = err ?: pl_spare_inputs(&no_dumps, output, diag);
	err = err ?: pl_header_name_events(&rec->header);
	err = err ?: assign_roles(&self, diag);
	err = err ?: pl_tracepoints_open(&self.tracepoints, &rec->header, rec->file.path, diag);
	err = err ?: pl_inject_stage(merged, rec, &writer, diag);

	pl_for_each_worker(batch, &self.batches) {
		pl_vec_free(&batch->steps);
		pl_buffer_free(&batch->bytes);
	}
	pl_per_worker_free(&self.batches);
	pl_table_for_each(struct thread, thread, &self.threads)
		pl_buffer_free(&thread->last_switch);
	pl_table_free(&self.threads);
	pl_buffer_free(&self.records);
	pl_vec_free(&self.roles);
	pl_tracepoints_close(self.tracepoints);
	return err;
}
