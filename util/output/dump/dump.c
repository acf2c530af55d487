// SPDX-License-Identifier: GPL-2.0-only
#include "util/auxtrace/auxtrace.h"
#include "util/output/dump/dump.h"
#include "util/output/dump/hex.h"
#include "util/output/dump/object.h"
#include "util/output/dump/records.h"
#include "util/output/dump/sample.h"
#include "util/output/dump/stats.h"

/* More than any kernel writes. Each sample repeats these names, so they bound a batch's text. */
#define MAX_COMM	256
#define MAX_PATH	4096

/* A stretch of a worker's text that waits for its turn to be decided. */
struct pending {
	size_t start, end;
	/* Either lines that stay only if this counter moved, or the place for an AUX buffer. */
	struct pl_read_value reading;
	u64 weight;
	struct pl_extent trace;
};

struct worker {
	struct pl_buffer text, name;
	PL_VEC(struct pending) pending;
};

/* In a pipe, the sample fields that the events have brought so far. */
struct known_fields {
	u64 offset, sample_types;
};

struct dump {
	const struct pl_recording *rec;
	const struct pl_timeline *timeline;
	struct pl_outfile *out;
	struct pl_sample_style style;
	PL_VEC(struct known_fields) known;
	bool in_time_order, counts_branches;
	struct pl_stats stats;
	PL_PER_WORKER(struct worker) workers;
};

static int find_known_fields(struct dump *dump)
{
	const struct pl_evlist *evlist = &dump->rec->header.evlist;
	struct known_fields fields = {};

	if (!dump->rec->header.is_pipe)
		return pl_vec_push(&dump->known,
				   (struct known_fields){ 0, pl_evlist_sample_types(evlist) });
	pl_vec_for_each(mark, &dump->rec->landmarks) {
		if (mark->type != PERF_RECORD_HEADER_ATTR)
			continue;
		fields.offset = mark->offset;
		fields.sample_types |= evlist->events.at[dump->known.nr]->attr.sample_type;
		if (pl_vec_push(&dump->known, fields))
			return -ENOMEM;
	}
	return 0;
}

/* perf has a column for the CPU and for the time if any event that it knows by now has them. */
static void put_stamp(const struct dump *dump, struct pl_buffer *out,
		      const struct pl_record *record, const struct pl_event *event,
		      const struct pl_sample_id *id)
{
	const struct known_fields *known = dump->known.at;
	size_t nr = pl_bisect(i, dump->known.nr, known[i].offset >= record->offset);

	if (!nr || (record->type != PERF_RECORD_SAMPLE &&
		    !pl_evlist_has_sample_ids(&dump->rec->header.evlist))) {
		pl_puts(out, "-1 -1 ");
		return;
	}
	if (known[nr - 1].sample_types & PERF_SAMPLE_CPU) {
		pl_put_dec(out, event ? (u32)id->cpu : 0, 0, ' ');
		pl_putc(out, ' ');
	}
	if (known[nr - 1].sample_types & PERF_SAMPLE_TIME) {
		pl_put_dec(out, !event || (event->attr.sample_type & PERF_SAMPLE_TIME) ? id->time :
				UINT64_MAX, 0, ' ');
		pl_putc(out, ' ');
	}
}

/* All that comes before the record's own text. */
static void put_heading(const struct dump *dump, struct pl_buffer *out,
			const struct pl_record *record, const struct pl_event *event,
			const struct pl_sample_id *id)
{
	struct pl_origin origin = pl_recording_origin(dump->rec, record->offset);

	/* perf counts a pipe from its first record. */
	if (dump->rec->header.is_pipe)
		origin = (struct pl_origin){
			.path = "pipe",
			.file_offset = origin.file_offset - dump->rec->start,
		};
	pl_putc(out, '\n');
	pl_put_prefixed_hex(out, origin.file_offset);
	pl_putc(out, '@');
	pl_puts_safe(out, origin.path);
	pl_puts(out, " [0x");
	pl_put_hex(out, record->size, 0, ' ');
	pl_puts(out, "]: event: ");
	pl_put_int(out, (s32)record->type, 0);
	pl_puts(out, "\n.\n. ... raw event: size ");
	pl_put_dec(out, record->size, 0, ' ');
	pl_puts(out, " bytes\n");
	pl_put_hex_rows(out, record->data, record->size);
	pl_putc(out, '\n');
	put_stamp(dump, out, record, event, id);
	pl_put_prefixed_hex(out, origin.file_offset);
	pl_puts(out, " [0x");
	pl_put_hex(out, record->size, 0, ' ');
	pl_puts(out, "]: PERF_RECORD_");
	pl_puts(out, pl_record_name(record->type));
}

static void put_thread_and_object(const struct dump *dump, struct worker *worker,
				  const struct pl_record *record, const struct pl_sample *sample)
{
	struct pl_moment moment = pl_timeline_moment(dump->timeline, sample->id.time,
						     record->offset);
	const struct pl_thread *thread = pl_timeline_thread(dump->timeline, sample->id.tid, moment,
							    NULL);
	unsigned int cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	const struct pl_mapping *mapping = pl_object_at(dump->timeline, cpumode, sample->id.pid,
							sample->ip, moment);
	struct pl_buffer *out = &worker->text;

	pl_puts(out, " ... thread: ");
	if (thread && thread->comm) {
		pl_put_safe(out, thread->comm, MAX_COMM);
	} else if (!sample->id.tid) {
		pl_puts(out, "swapper");
	} else {
		pl_putc(out, ':');
		pl_put_int(out, sample->id.tid, 0);
	}
	pl_putc(out, ':');
	pl_put_int(out, sample->id.tid, 0);
	pl_puts(out, "\n ...... dso: ");
	if (mapping)
		pl_put_safe(out, pl_object_name(mapping, &worker->name), MAX_PATH);
	else if (cpumode == PERF_RECORD_MISC_KERNEL || cpumode == PERF_RECORD_MISC_USER)
		pl_puts(out, "<not found>");
	else
		pl_puts(out, "[hypervisor]");
	pl_putc(out, '\n');
}

static void count_samples(struct dump *dump, unsigned int worker, const struct pl_event *event,
			  u64 nr)
{
	pl_per_worker(&dump->stats.tallies, worker)->events[event->index].samples += nr;
}

static int dump_sample(struct dump *dump, unsigned int number, const struct pl_record *record,
		       struct pl_diag *diag)
{
	struct worker *worker = pl_per_worker(&dump->workers, number);
	const struct pl_event *event;
	struct pl_sample sample;
	u64 weight = 1;
	int err = pl_recording_sample(dump->rec, record, &event, &sample, diag);

	if (err)
		return err;
	put_heading(dump, &worker->text, record, event, &sample.id);
	pl_dump_sample(&worker->text, &dump->style, record, &event->attr, &sample);
	if (dump->counts_branches)
		weight = event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK ? sample.branches.nr :
									      0;
	if (!pl_event_has_readings(event)) {
		put_thread_and_object(dump, worker, record, &sample);
		count_samples(dump, number, event, weight);
		return 0;
	}
	for (u64 i = 0; !err && i < sample.read.nr; i++) {
		struct pending lines = {
			.start = worker->text.size,
			.reading = pl_read_value(&sample.read, event->attr.read_format, i),
			.weight = weight,
		};

		put_thread_and_object(dump, worker, record, &sample);
		lines.end = worker->text.size;
		err = pl_vec_push(&worker->pending, lines);
	}
	return err;
}

static int put_aux_info(const struct dump *dump, struct pl_buffer *out,
			const struct pl_record *record, const struct pl_auxtrace_info *body,
			struct pl_diag *diag)
{
	const struct pl_trace_ops *ops = pl_trace_ops_of(dump->rec);
	const char *fault = ops ? ops->dump_info(out, body) : NULL;

	if (fault)
		return pl_recording_fail(dump->rec, record->offset, diag, "%s", fault);
	return 0;
}

static int dump_other(struct dump *dump, struct worker *worker, const struct pl_record *record,
		      struct pl_diag *diag)
{
	struct pl_buffer *out = &worker->text;
	const struct pl_event *event;
	struct pl_body body;
	int err = pl_recording_body(dump->rec, record, &event, &body, diag);

	if (err)
		return err;
	put_heading(dump, out, record, event, &body.id);
	if (record->type == PERF_RECORD_FINISHED_ROUND && !dump->in_time_order)
		pl_puts(out, PL_DUMP_UNHANDLED);
	else
		pl_dump_body(out, &body, event);
	if (record->type == PERF_RECORD_AUXTRACE_INFO)
		return put_aux_info(dump, out, record, &body.auxtrace_info, diag);
	if (record->type != PERF_RECORD_AUXTRACE || !pl_trace_ops_of(dump->rec))
		return 0;
	return pl_vec_push(&worker->pending, (struct pending){
		out->size, out->size, .trace = { record->offset + record->size, body.auxtrace.size }
	});
}

static int dump_record(void *context, unsigned int worker, const struct pl_record *record,
		       struct pl_diag *diag)
{
	struct dump *dump = context;

	pl_stats_count(pl_per_worker(&dump->stats.tallies, worker), record->type);
	if (record->type == PERF_RECORD_SAMPLE)
		return dump_sample(dump, worker, record, diag);
	/* What a compressed record held is shown in its place. */
	if (pl_record_is_compressed(record->type))
		return 0;
	return dump_other(dump, pl_per_worker(&dump->workers, worker), record, diag);
}

static int write_trace(struct dump *dump, struct pl_extent trace, struct pl_diag *diag)
{
	const struct pl_recording *rec = dump->rec;
	u64 origin = rec->header.is_pipe ? 0 : pl_recording_origin(rec, trace.offset).file_offset;

	return pl_trace_ops_of(rec)->dump_data(dump->out, rec->flat, trace.offset, trace.size,
					       origin, diag);
}

/* 1 if the lines stay, 0 if they go, or -ENOMEM. */
static int count_reading(struct dump *dump, unsigned int worker, const struct pending *lines)
{
	const struct pl_event *event;
	int moved = pl_stats_advance(&dump->stats, &lines->reading, &event);

	if (moved > 0)
		count_samples(dump, worker, event, lines->weight);
	return moved;
}

static int write_text(void *context, unsigned int number, struct pl_diag *diag)
{
	struct dump *dump = context;
	struct worker *worker = pl_per_worker(&dump->workers, number);
	struct pl_buffer *text = &worker->text;
	size_t kept = 0, seen = 0;

	if (text->failed || worker->name.failed)
		return -ENOMEM;
	/* What stays moves up over what goes. */
	pl_vec_for_each(pending, &worker->pending) {
		int ret = pending->trace.offset ? 0 : count_reading(dump, number, pending);
		size_t size = (ret > 0 ? pending->end : pending->start) - seen;

		memmove(text->data + kept, text->data + seen, size);
		kept += size;
		seen = pending->end;
		if (pending->trace.offset) {
			ret = pl_outfile_write(dump->out, text->data, kept, diag) ?:
			      write_trace(dump, pending->trace, diag);
			kept = 0;
		}
		if (ret < 0)
			return ret;
	}
	if (kept != seen)
		memmove(text->data + kept, text->data + seen, text->size - seen);
	text->size -= seen - kept;
	worker->pending.nr = 0;
	return pl_outfile_flush(dump->out, text, diag);
}

static void free_dump(struct dump *dump)
{
	pl_for_each_worker(worker, &dump->workers) {
		pl_buffer_free(&worker->text);
		pl_buffer_free(&worker->name);
		pl_vec_free(&worker->pending);
	}
	pl_per_worker_free(&dump->workers);
	pl_stats_free(&dump->stats);
	pl_vec_free(&dump->known);
}

/* perf's report then counts each branch as a sample, and its dump shows those counts. */
static bool is_branch_profile(const struct pl_header *header)
{
	return pl_header_has(header, HEADER_BRANCH_STACK) && !header->is_pipe &&
	       !(pl_evlist_sample_types(&header->evlist) & PERF_SAMPLE_STACK_USER);
}

int pl_dump_records(const struct pl_timeline *timeline, bool in_time_order, struct pl_outfile *out,
		    struct pl_diag *diag)
{
	static const struct pl_pass pass = { .record = dump_record, .commit = write_text };
	const struct pl_recording *rec = timeline->rec;
	struct dump dump __cleanup(free_dump) = {
		.rec = rec,
		.timeline = timeline,
		.out = out,
		.in_time_order = in_time_order,
		.counts_branches = is_branch_profile(&rec->header),
	};
	int err = pl_per_worker_alloc(&dump.workers);

	err = err ?: pl_stats_init(&dump.stats, rec);
	err = err ?: find_known_fields(&dump);
	pl_sample_style_init(&dump.style, &rec->header);
	if (!err)
		err = in_time_order ? pl_pass_in_time_order(rec, &pass, &dump, diag) :
				      pl_pass_in_file_order(rec, &pass, &dump, diag);
	if (err)
		return err;
	pl_stats_put(&dump.stats, &dump.workers.first->text);
	return pl_outfile_flush(out, &dump.workers.first->text, diag);
}
