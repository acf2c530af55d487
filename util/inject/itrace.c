// SPDX-License-Identifier: GPL-2.0-only
#include "util/attach/inputs.h"
#include "util/auxtrace/auxtrace.h"
#include "util/inject/itrace.h"
#include "util/inject/stage.h"

/* perf numbers its synthesised events from here, far above the kernel's ids. */
#define FIRST_ID 1000000000

struct batch {
	struct pl_buffer records, exits;
};

struct synthesis {
	const struct pl_itrace_injection *options;
	struct pl_trace *trace;
	struct pl_file *out;
	bool swap;
	u32 wanted;
	struct {
		struct pl_attr attr;
		u64 id;
	} events[PL_ITRACE_NR_EVENTS];
	PL_PER_WORKER(struct batch) batches;
	/* Without times the samples come last, and perf would not know a thread that has ended. */
	struct pl_buffer exits;
};

static int add_event(struct synthesis *synthesis, struct pl_header *header,
		     enum pl_itrace_event kind, struct pl_diag *diag)
{
	struct pl_attr *attr = &synthesis->events[kind].attr;
	const struct pl_event *first = header->evlist.events.at[0];
	u64 *id = &synthesis->events[kind].id;
	u8 stored_id[sizeof(*id)];
	struct pl_words ids = { .data = stored_id, .nr = 1, .swap = header->swap };
	struct pl_event *event;
	struct pl_codec codec;
	PL_SCOPED_BUFFER(raw);
	int err;

	*attr = pl_itrace_event_attr(&synthesis->options->itrace, kind,
				     &(synthesis->trace->event ?: first)->attr,
				     synthesis->trace->is_timed);
	for (*id = FIRST_ID + kind; pl_evlist_by_id(&header->evlist, *id);)
		*id += PL_ITRACE_NR_EVENTS;
	pl_store64(stored_id, *id, header->swap);
	raw.swap = header->swap;
	codec = pl_encoder(&raw);
	pl_attr_code(&codec, attr, first->raw_attr.size);
	err = pl_buffer_status(&raw);
	err = err ?: pl_header_add_event(header,
					 (struct pl_bytes){ .data = raw.data, .size = raw.size },
					 ids, synthesis->options->output, 0, diag);
	if (err)
		return err;
	event = *pl_vec_last(&header->evlist.events);
	event->name = strdup(pl_itrace_event_name(kind));
	return event->name ? 0 : -ENOMEM;
}

/*
 * perf script refuses a field that any event lacks. The event that made the trace has no samples,
 * so it can claim the fields of the new ones.
 */
static int widen_event(struct pl_event *event, bool swap)
{
	PL_SCOPED_BUFFER(raw);
	struct pl_codec codec;

	raw.swap = swap;
	codec = pl_encoder(&raw);
	event->attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | PERF_SAMPLE_WEIGHT |
				   PERF_SAMPLE_DATA_SRC;
	pl_attr_code(&codec, &event->attr, event->raw_attr.size);
	if (pl_buffer_status(&raw))
		return -ENOMEM;
	memcpy((u8 *)event->raw_attr.data, raw.data, event->raw_attr.size);
	return 0;
}

/* The new samples have another layout than the old ones, so each must begin with its id. */
static bool has_identifiers(const struct pl_evlist *evlist)
{
	pl_vec_for_each(event, &evlist->events) {
		if (!((*event)->attr.sample_type & PERF_SAMPLE_IDENTIFIER))
			return false;
	}
	return evlist->events.nr;
}

static int rewrite_header(struct synthesis *synthesis, struct pl_recording *rec,
			  struct pl_diag *diag)
{
	struct pl_header *header = &rec->header;
	int err;

	if (!has_identifiers(&header->evlist))
		return pl_fail_refused(diag,
				       "%s: its records do not say which event they belong to, so no events can be added; record with perf record --sample-identifier",
				       rec->file.path);
	err = pl_header_name_events(header);
	if (!err && synthesis->trace->event)
		err = widen_event(header->evlist.events.at[synthesis->trace->event->index],
				  header->swap);
	for (u32 left = synthesis->wanted; !err && left; left &= left - 1)
		err = add_event(synthesis, header, __builtin_ctz(left), diag);
	pl_header_drop_feature(header, HEADER_AUXTRACE);
	if (synthesis->options->itrace.nr_branches)
		pl_header_extend_feature(header, HEADER_BRANCH_STACK);
	return err ?: pl_header_describe_events(header);
}

static int put_samples(void *context, unsigned int worker, const struct pl_traced_op *op,
		       struct pl_diag *diag)
{
	const struct synthesis *synthesis = context;
	struct pl_buffer *out = &pl_per_worker(&synthesis->batches, worker)->records;
	const struct pl_itrace *itrace = &synthesis->options->itrace;
	u32 events = pl_traced_op_events(synthesis->trace, op, itrace);
	struct pl_codec codec = pl_encoder(out);
	struct pl_trace_branches branches;
	struct pl_sample sample;
	int err = 0;

	pl_traced_op_sample(op, &sample);
	for (; !err && events; events &= events - 1) {
		enum pl_itrace_event kind = __builtin_ctz(events);
		size_t start = pl_record_begin(out, PERF_RECORD_SAMPLE, op->cpumode);

		sample.id.id = synthesis->events[kind].id;
		sample.id.identifier = sample.id.id;
		sample.id.stream_id = sample.id.id;
		synthesis->trace->ops->synthesise(op, itrace, kind, &sample, &branches);
		pl_sample_code(&codec, &synthesis->events[kind].attr, &sample);
		err = pl_record_end(out, start);
	}
	return err;
}

static bool is_kept(const struct synthesis *synthesis, u32 type)
{
	switch (type) {
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return !synthesis->options->strip;
	case PERF_RECORD_AUX:
	case PERF_RECORD_AUX_OUTPUT_HW_ID:
	case PERF_RECORD_AUXTRACE_INFO:
	case PERF_RECORD_ITRACE_START:
		return false;
	default:
		return pl_stage_can_copy(type);
	}
}

static int put_record(void *context, unsigned int worker, const struct pl_record *record,
		      struct pl_diag *diag)
{
	const struct synthesis *synthesis = context;
	struct batch *batch = pl_per_worker(&synthesis->batches, worker);

	if (record->type == PERF_RECORD_EXIT && !synthesis->trace->is_timed)
		pl_put_bytes(&batch->exits, record->data, record->size);
	else if (is_kept(synthesis, record->type))
		pl_put_bytes(&batch->records, record->data, record->size);
	return 0;
}

static int write_batch(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct synthesis *synthesis = context;
	struct batch *batch = pl_per_worker(&synthesis->batches, worker);

	pl_put_bytes(&synthesis->exits, batch->exits.data, batch->exits.size);
	batch->exits.size = 0;
	return pl_buffer_status(&batch->exits) ?:
	       pl_stage_append_round(synthesis->out, &batch->records, diag);
}

static int write_records(void *context, struct pl_file *out, struct pl_diag *diag)
{
	static const struct pl_trace_pass pass = {
		.base = { .stage = "making samples", .record = put_record, .commit = write_batch },
		.in_time_order = true,
		.op = put_samples,
	};
	struct synthesis *synthesis = context;
	int err = pl_per_worker_alloc(&synthesis->batches);

	synthesis->out = out;
	pl_for_each_worker(batch, &synthesis->batches)
		batch->records.swap = synthesis->swap;
	err = err ?: pl_trace_run(synthesis->trace, &pass, synthesis, diag);
	pl_progress_clear(diag);
	err = err ?: pl_stage_append(out, &synthesis->exits, diag);
	pl_for_each_worker(batch, &synthesis->batches) {
		pl_buffer_free(&batch->records);
		pl_buffer_free(&batch->exits);
	}
	pl_per_worker_free(&synthesis->batches);
	pl_buffer_free(&synthesis->exits);
	return err;
}

int pl_inject_itrace(struct pl_recording *plain, struct pl_recording *rec,
		     const struct pl_itrace_injection *options, struct pl_diag *diag)
{
	struct synthesis synthesis = {
		.options = options,
		.swap = rec->header.swap,
		.wanted = pl_itrace_events(&options->itrace),
	};
	const struct pl_stage_writer writer = {
		.output = options->output,
		.write = write_records,
		.context = &synthesis,
	};
	PL_SCOPED_TIMELINE(timeline);
	int err;

	err = pl_timeline_build(&timeline, rec, NULL, NULL, diag);
	err = err ?: pl_recording_check(rec, diag);
	err = err ?: pl_spare_inputs(&timeline, options->output, diag);
	err = err ?: pl_trace_open(&synthesis.trace, &timeline, diag);
	if (err)
		return err;
	if (!synthesis.trace)
		return pl_trace_fail_missing(rec, diag);

	err = pl_itrace_check(&options->itrace, diag);
	err = err ?: rewrite_header(&synthesis, rec, diag);
	err = err ?: pl_inject_stage(plain, rec, &writer, diag);
	if (!err)
		pl_trace_warn(synthesis.trace, diag);
	pl_trace_free(synthesis.trace);
	return err;
}
