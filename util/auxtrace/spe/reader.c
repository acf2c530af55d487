// SPDX-License-Identifier: GPL-2.0-only
#include "util/auxtrace/spe/reader.h"

/* Both neighbours of a cut work it out from the same bytes, and so agree on it. */
static size_t find_cut(const struct pl_buffer *bytes, size_t at, u64 position)
{
	return at + pl_spe_find_boundary(bytes->data + at,
					 min(bytes->size - at, PL_SPE_BOUNDARY_WINDOW),
					 position + at);
}

int pl_spe_reader_load(struct pl_spe_reader *reader, const struct pl_spe_buffer *buffer, u64 start,
		       u64 size, struct pl_diag *diag)
{
	u64 left = buffer->size - start, position = buffer->position + start;
	struct pl_buffer *bytes = &reader->bytes;
	size_t first, end;
	int err;

	bytes->size = 0;
	err = pl_file_read_into(reader->trace->base.file, bytes,
				min(left, size + PL_SPE_BOUNDARY_WINDOW), buffer->offset + start,
				diag);
	if (err)
		return err;
	first = start ? find_cut(bytes, 0, position) : 0;
	end = left > size ? find_cut(bytes, size, position) : left;

	reader->buffer = buffer;
	reader->decoder = pl_spe_decoder_over(bytes->data + first, end - first, position + first,
					      start);
	reader->turn = (struct pl_spe_between){};
	reader->stretch = (struct pl_spe_between){};
	reader->context = -1;
	return 0;
}

static const struct pl_spe_between *look_up(struct pl_spe_between *found,
					    const struct pl_spe_marks *marks, s32 owner, u64 key)
{
	const struct pl_spe_mark *all = marks->at;
	size_t next;

	if (likely(key >= found->from && key < found->until))
		return found;
	next = pl_bisect(i, marks->nr,
			 all[i].owner > owner || (all[i].owner == owner && all[i].key > key));
	found->before = next && all[next - 1].owner == owner ? &all[next - 1] : NULL;
	found->after = next < marks->nr && all[next].owner == owner ? &all[next] : NULL;
	found->from = found->before ? found->before->key : 0;
	found->until = found->after ? found->after->key : UINT64_MAX;
	return found;
}

static s32 process_of(struct pl_spe_reader *reader, s32 tid, struct pl_moment moment)
{
	const struct pl_timeline *timeline = reader->trace->base.timeline;
	const struct pl_thread *thread;

	if (likely(tid == reader->tid && pl_span_holds(&reader->thread_span, 0, moment.time)))
		return reader->pid;
	reader->thread_span = PL_WHOLE_SPAN;
	thread = pl_timeline_thread(timeline, tid, moment, &reader->thread_span) ?:
		 pl_timeline_thread(timeline, tid, PL_END_OF_TIME, NULL);
	reader->tid = tid;
	if (thread)
		reader->pid = thread->pid;
	else if (!tid || pl_timeline_process(timeline, tid, PL_END_OF_TIME, NULL))
		reader->pid = tid;
	else
		reader->pid = -1;
	return reader->pid;
}

/* Returns the kernel's record of its stretch of the trace, if that had to give the time. */
static const struct pl_spe_mark *place_in_time(struct pl_spe_reader *reader, struct pl_spe_op *op)
{
	const struct pl_spe_decoder *decoder = &reader->decoder;
	const struct pl_spe_trace *trace = reader->trace;
	const struct pl_time_conv *conv = &trace->base.timeline->time_conv;
	const struct pl_spe_mark *stretch = NULL;

	op->base.has_time = (op->record.has & PL_SPE_HAS_TIMESTAMP) && conv->mult;
	if (likely(op->base.has_time)) {
		op->base.time = pl_time_conv_apply(conv, op->record.timestamp) + trace->skew;
	} else {
		stretch = look_up(&reader->stretch, &trace->stretches,
				  pl_spe_buffer_owner(reader->buffer),
				  decoder->address + (op->packets - decoder->start))->after;
		op->base.time = stretch ? stretch->time : reader->buffer->time;
		reader->counts.without_time++;
	}
	/* It has no place among the records of its own instant, so it follows them all. */
	op->base.moment = pl_timeline_moment(trace->base.timeline, op->base.time, trace->base.timeline->is_timed ?
					UINT64_MAX : reader->buffer->record_offset);
	return stretch;
}

static void place(struct pl_spe_reader *reader, struct pl_spe_op *op)
{
	const struct pl_spe_mark *stretch = place_in_time(reader, op), *mark = NULL;

	if (op->base.tid == -1 && op->base.cpu < 0)
		op->base.tid = reader->buffer->tid;
	if (op->base.tid == -1 && op->base.has_time)
		mark = look_up(&reader->turn, &reader->trace->switches, op->base.cpu, op->base.time)->before;
	if (op->base.tid == -1 && !mark) {
		/* Only guesses are left. */
		reader->counts.without_thread++;
		if (reader->context != -1)
			op->base.tid = reader->context;
		else if (stretch && stretch->tid != -1)
			mark = stretch;
		else
			op->base.tid = reader->buffer->tid;
	}

	if (mark)
		op->base.tid = mark->tid;
	if (mark && mark->pid != -1)
		op->base.pid = mark->pid;
	else if (op->base.tid != -1)
		op->base.pid = process_of(reader, op->base.tid, op->base.moment);
}

bool pl_spe_reader_next(struct pl_spe_reader *reader, struct pl_spe_op *op)
{
	struct pl_spe_counts *counts = &reader->counts;
	struct pl_spe_decoder *decoder = &reader->decoder;

	if (!pl_spe_decode(decoder, &op->record)) {
		if (decoder->nr_damaged && !counts->damaged)
			counts->first_damage = reader->buffer->offset;
		counts->damaged += decoder->nr_damaged;
		decoder->nr_damaged = 0;
		return false;
	}
	counts->records++;
	op->packets = decoder->pos - op->record.size;
	op->position = decoder->address + (op->packets - decoder->start);
	op->core = reader->buffer->core;
	op->base.cpu = reader->buffer->cpu;
	op->base.ip = pl_spe_address(&op->record, PL_SPE_PC);
	op->base.cpumode = op->base.ip >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	op->base.pid = -1;
	op->base.tid = -1;
	if (op->record.has & PL_SPE_HAS_CONTEXT) {
		op->base.tid = op->record.context;
		reader->context = op->base.tid;
	}
	if (reader->trace->base.timeline)
		place(reader, op);
	else
		op->base.has_time = false;
	return true;
}

void pl_spe_reader_finish(struct pl_spe_reader *reader, struct pl_spe_counts *total)
{
	const struct pl_spe_counts *counts = &reader->counts;

	if (counts->damaged && (!total->damaged || counts->first_damage < total->first_damage))
		total->first_damage = counts->first_damage;
	total->records += counts->records;
	total->damaged += counts->damaged;
	total->without_time += counts->without_time;
	total->without_thread += counts->without_thread;
	pl_buffer_free(&reader->bytes);
}
