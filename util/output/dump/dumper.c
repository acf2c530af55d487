// SPDX-License-Identifier: GPL-2.0-only
#include "util/auxtrace/auxtrace.h"
#include "util/output/dump/dumper.h"
#include "util/output/dump/hex.h"
#include "util/output/dump/object.h"
#include "util/output/dump/records.h"

/* More than any kernel writes. Each sample repeats these names, so they bound a batch's text. */
#define MAX_COMM	256
#define MAX_PATH	4096

int pl_dumper_init(struct pl_dumper *dumper)
{
	const struct pl_recording *rec = dumper->timeline->rec;
	const struct pl_evlist *evlist = &rec->header.evlist;
	struct pl_known_fields fields = {};

	pl_sample_style_init(&dumper->style, &rec->header);
	if (!rec->header.is_pipe) {
		fields.sample_types = pl_evlist_sample_types(evlist);
		return pl_vec_push(&dumper->known, fields);
	}
	pl_vec_for_each(mark, &rec->landmarks) {
		if (mark->type != PERF_RECORD_HEADER_ATTR)
			continue;
		fields.offset = mark->offset;
		fields.sample_types |= evlist->events.at[dumper->known.nr]->attr.sample_type;
		if (pl_vec_push(&dumper->known, fields))
			return -ENOMEM;
	}
	return 0;
}

void pl_dumper_free(struct pl_dumper *dumper)
{
	pl_vec_free(&dumper->known);
}

/* perf has a column for the CPU and for the time if any event that it knows by now has them. */
static void put_stamp(const struct pl_dumper *dumper, struct pl_buffer *out,
		      const struct pl_record *record, const struct pl_event *event,
		      const struct pl_sample_id *id)
{
	const struct pl_recording *rec = dumper->timeline->rec;
	const struct pl_known_fields *known = dumper->known.at;
	size_t nr = pl_bisect(i, dumper->known.nr, known[i].offset >= record->offset);

	if (!nr || (record->type != PERF_RECORD_SAMPLE &&
		    !pl_evlist_has_sample_ids(&rec->header.evlist))) {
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
static void put_heading(const struct pl_dumper *dumper, struct pl_buffer *out,
			const struct pl_record *record, const struct pl_event *event,
			const struct pl_sample_id *id)
{
	const struct pl_recording *rec = dumper->timeline->rec;
	struct pl_origin origin = pl_recording_origin(rec, record->offset);

	/* perf counts a pipe from its first record. */
	if (rec->header.is_pipe)
		origin = (struct pl_origin){
			.path = "pipe",
			.file_offset = origin.file_offset - rec->start,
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
	put_stamp(dumper, out, record, event, id);
	pl_put_prefixed_hex(out, origin.file_offset);
	pl_puts(out, " [0x");
	pl_put_hex(out, record->size, 0, ' ');
	pl_puts(out, "]: PERF_RECORD_");
	pl_puts(out, pl_record_name(record->type));
}

void pl_dumper_put_sample(const struct pl_dumper *dumper, struct pl_buffer *out,
			  const struct pl_record *record, const struct pl_event *event,
			  const struct pl_sample *sample)
{
	put_heading(dumper, out, record, event, &sample->id);
	pl_dump_sample(out, &dumper->style, record, &event->attr, sample);
}

void pl_dumper_put_place(const struct pl_dumper *dumper, struct pl_buffer *out,
			 const struct pl_sample *sample, u8 cpumode, struct pl_moment moment)
{
	const struct pl_timeline *timeline = dumper->timeline;
	const struct pl_thread *thread = pl_timeline_thread(timeline, sample->id.tid, moment, NULL);
	const struct pl_mapping *mapping = pl_object_at(timeline, cpumode, sample->id.pid,
							sample->ip, moment);
	PL_SCOPED_BUFFER(name);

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
		pl_put_safe(out, pl_object_name(mapping, &name), MAX_PATH);
	else if (cpumode == PERF_RECORD_MISC_KERNEL || cpumode == PERF_RECORD_MISC_USER)
		pl_puts(out, "<not found>");
	else
		pl_puts(out, "[hypervisor]");
	pl_putc(out, '\n');
	out->failed |= name.failed;
}

int pl_dumper_put_other(const struct pl_dumper *dumper, struct pl_buffer *out,
			const struct pl_record *record, struct pl_extent *trace,
			struct pl_diag *diag)
{
	const struct pl_recording *rec = dumper->timeline->rec;
	const struct pl_trace_ops *ops = pl_trace_ops_of(rec);
	const struct pl_event *event;
	const char *fault = NULL;
	struct pl_body body;
	int err;

	*trace = (struct pl_extent){};
	/* What a compressed record held is shown in its place. */
	if (pl_record_is_compressed(record->type))
		return 0;
	err = pl_recording_body(rec, record, &event, &body, diag);
	if (err)
		return err;
	put_heading(dumper, out, record, event, &body.id);
	if (record->type == PERF_RECORD_FINISHED_ROUND && !dumper->in_time_order)
		pl_puts(out, PL_DUMP_UNHANDLED);
	else
		pl_dump_body(out, &body, event, dumper->is_for_script);
	if (ops && record->type == PERF_RECORD_AUXTRACE_INFO)
		fault = ops->dump_info(out, &body.auxtrace_info);
	if (ops && record->type == PERF_RECORD_AUXTRACE) {
		trace->offset = record->offset + record->size;
		trace->size = body.auxtrace.size;
	}
	return fault ? pl_recording_fail(rec, record->offset, diag, "%s", fault) : 0;
}

int pl_dumper_write_trace(const struct pl_dumper *dumper, struct pl_outfile *out,
			  struct pl_extent trace, struct pl_diag *diag)
{
	const struct pl_recording *rec = dumper->timeline->rec;
	u64 origin = rec->header.is_pipe ? 0 : pl_recording_origin(rec, trace.offset).file_offset;

	return pl_trace_ops_of(rec)->dump_data(out, rec->flat, trace.offset, trace.size, origin,
					       diag);
}
