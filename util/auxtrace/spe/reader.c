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
	reader->handover = (struct pl_spe_between){};
	reader->is_at_cut = !start && reader->trace->is_snapshot;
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
	next = pl_spe_marks_after(marks, owner, key);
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

static const struct pl_spe_mark *handover_of(struct pl_spe_reader *reader,
					     const struct pl_spe_op *op)
{
	const struct pl_spe_decoder *decoder = &reader->decoder;

	return look_up(&reader->handover, &reader->trace->handovers,
		       pl_spe_buffer_owner(reader->buffer),
		       decoder->address + (op->packets - decoder->start))->after;
}

static void find_time(struct pl_spe_reader *reader, struct pl_spe_op *op)
{
	const struct pl_spe_trace *trace = reader->trace;
	const struct pl_timeline *timeline = trace->base.timeline;
	bool is_stamped = op->record.has & PL_SPE_HAS_TIMESTAMP;
	u64 time;

	op->base.has_time = is_stamped && trace->time_conv.mult;
	if (likely(op->base.has_time)) {
		time = pl_time_conv_apply(&trace->time_conv, op->record.timestamp);
		time = pl_drift_apply(&trace->drift, &reader->drift, time);
	} else {
		const struct pl_spe_mark *handover = handover_of(reader, op);

		time = handover ? handover->time : reader->buffer->time;
		reader->counts.without_time++;
		reader->counts.unconverted += is_stamped;
	}
	op->base.time = time;
	/* It has no place among the records of its own instant, so it follows them all. */
	op->base.moment = pl_timeline_moment(timeline, time, timeline->is_timed ?
					     UINT64_MAX : reader->buffer->record_offset);
}

static void set_task(struct pl_spe_reader *reader, struct pl_traced_op *op, s32 pid, s32 tid)
{
	op->tid = tid;
	op->pid = pid == -1 && tid != -1 ? process_of(reader, tid, op->moment) : pid;
}

static void guess_task(struct pl_spe_reader *reader, struct pl_spe_op *op)
{
	const struct pl_spe_mark *handover = handover_of(reader, op);

	reader->counts.without_thread++;
	if (reader->context != -1)
		set_task(reader, &op->base, -1, reader->context);
	/* If all tasks were traced, a stretch holds any number of them, and no guess is good. */
	else if (reader->buffer->tid != -1 && handover && handover->tid != -1)
		set_task(reader, &op->base, handover->pid, handover->tid);
	else
		set_task(reader, &op->base, -1, reader->buffer->tid);
}

static void find_task(struct pl_spe_reader *reader, struct pl_spe_op *op)
{
	const struct pl_spe_buffer *buffer = reader->buffer;
	struct pl_traced_op *base = &op->base;
	const struct pl_spe_mark *turn = NULL;

	/* A context packet that names no thread of the recording counts only as a last resort. */
	if (base->tid != -1) {
		reader->context = base->tid;
		base->pid = process_of(reader, base->tid, base->moment);
		if (likely(base->pid != -1))
			return;
	}
	if (buffer->cpu >= 0 && base->has_time)
		turn = look_up(&reader->turn, &reader->trace->switches, buffer->cpu,
			       base->time)->before;
	if (turn)
		set_task(reader, base, turn->pid, turn->tid);
	else if (buffer->cpu < 0 && buffer->tid != -1)
		set_task(reader, base, -1, buffer->tid);
	else if (base->tid == -1)
		guess_task(reader, op);
}

bool pl_spe_reader_next(struct pl_spe_reader *reader, struct pl_spe_op *op)
{
	struct pl_spe_counts *counts = &reader->counts;
	struct pl_spe_decoder *decoder = &reader->decoder;
	bool found = pl_spe_decode(decoder, &op->record);

	if (unlikely(reader->is_at_cut) && decoder->nr_damaged)
		decoder->nr_damaged--;
	reader->is_at_cut = false;
	if (!found) {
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
	if ((op->record.has & PL_SPE_HAS_CONTEXT) && !reader->trace->has_foreign_tids)
		op->base.tid = op->record.context;
	op->base.has_time = false;
	if (reader->trace->base.timeline) {
		find_time(reader, op);
		find_task(reader, op);
	}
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
	total->unconverted += counts->unconverted;
	total->without_thread += counts->without_thread;
	pl_buffer_free(&reader->bytes);
}
