// SPDX-License-Identifier: GPL-2.0-only
#include "util/data/internal.h"
#include "util/data/live.h"
#include "util/data/rounds.h"
#include "util/data/stream.h"
#include "util/data/unpack.h"

/* Records that are due wait this long for others, since each batch may cost a new timeline. */
#define GATHER_MS	200
/* After this long without another round, the last one is complete. */
#define SILENCE_MS	400
#define BATCH_BYTES	(8 << 20)
/* Two rounds of 256 CPUs with perf's usual buffers fit. Past it, the older half goes out. */
#define MAX_WAITING	(256 << 20)
#define BLOCK_SIZE	(128 * 1024)

struct pl_live {
	struct pl_recording *rec;
	struct pl_live_options options;
	struct pl_unpacker *unpacker;
	struct pl_diag *diag;
	bool has_ended;
	u64 nr_batches;

	/* The input: first what opening has put into the recording's file, then the stream. */
	u64 file_offset;
	struct pl_buffer bytes;
	size_t nr_used;		/* of ->bytes */
	u64 offset;		/* in the stream, of the first byte that is not used */
	u64 payload_left;
	u64 nr_unpacked;	/* bytes so far; they count in the offsets of later records */
	u64 packed_at;		/* the offset of the compressed record at hand */

	/* Each record is one allocation, with its bytes. */
	struct pl_due_records due;
	PL_VEC(struct pl_keyed) waiting;	/* by time: the record's address */
	size_t due_bytes, waiting_bytes;

	u64 newest;		/* of all records */
	u64 round_newest;	/* the same when the last round ended */
	u64 safe;		/* the same a round earlier: nothing older can still come */
	u64 settled;		/* what ->safe was when this batch began */
	u64 due_deadline, round_deadline;
};

static struct pl_record *record_of(const struct pl_keyed *entry)
{
	return (struct pl_record *)(uintptr_t)entry->value;
}

/* Takes over @record only if it succeeds. */
static int make_due(struct pl_live *live, struct pl_record *record)
{
	if (!live->due.nr)
		live->due_deadline = pl_stream_now() + GATHER_MS;
	live->due_bytes += sizeof(*record) + record->size;
	return pl_vec_push(&live->due, record);
}

/* Makes the waiting records due that are no newer than @limit, but at most @most of them. */
static int release(struct pl_live *live, u64 limit, size_t most)
{
	struct pl_keyed *waiting = live->waiting.at;
	size_t nr = 0;
	int err;

	if (!live->waiting.nr)
		return 0;
	err = pl_sort_keyed(waiting, live->waiting.nr);
	while (!err && nr < min(most, live->waiting.nr) && waiting[nr].key <= limit) {
		struct pl_record *record = record_of(&waiting[nr]);

		err = make_due(live, record);
		if (err)
			break;
		live->waiting_bytes -= sizeof(*record) + record->size;
		nr++;
	}
	live->waiting.nr -= nr;
	memmove(waiting, waiting + nr, live->waiting.nr * sizeof(*waiting));
	return err;
}

static int end_round(struct pl_live *live)
{
	live->safe = live->round_newest;
	live->round_newest = live->newest;
	live->round_deadline = pl_stream_now() + SILENCE_MS;
	return release(live, live->safe, SIZE_MAX);
}

static bool is_ordered(const struct pl_live *live)
{
	return !live->options.in_file_order && pl_evlist_has_sample_ids(&live->rec->header.evlist);
}

static int hold(struct pl_live *live, const struct pl_record *record, u64 time)
{
	struct pl_record *copy = malloc(sizeof(*copy) + record->size);
	bool waits = time && is_ordered(live);
	int err;

	if (!copy)
		return -ENOMEM;
	*copy = *record;
	copy->data = memcpy(copy + 1, record->data, record->size);
	live->newest = max(live->newest, time);
	if (waits)
		err = pl_vec_push(&live->waiting, (struct pl_keyed){ time, (uintptr_t)copy });
	else
		err = make_due(live, copy);
	if (err) {
		free(copy);
		return err;
	}
	live->waiting_bytes += waits ? sizeof(*copy) + copy->size : 0;
	if (live->waiting_bytes > MAX_WAITING)
		return release(live, UINT64_MAX, live->waiting.nr / 2 + 1);
	return 0;
}

static bool repeats_feature(const struct pl_header *header, const struct pl_record *record)
{
	struct pl_body body;

	if (record->type == PERF_RECORD_HEADER_TRACING_DATA)
		return pl_header_has_tracing_data(header);
	return record->type == PERF_RECORD_HEADER_FEATURE &&
	       !pl_body_decode(record, NULL, header->swap, &body) &&
	       body.feature.id < HEADER_FEAT_BITS && pl_header_has(header, body.feature.id);
}

static int take_header_record(struct pl_live *live, const struct pl_record *record)
{
	struct pl_recording *rec = live->rec;

	/* A payload can be read only from the file, where perf record's tracing data always is. */
	if (record->offset < rec->absorbed ||
	    (record->payload_size &&
	     record->offset + record->size + record->payload_size > rec->file.size))
		return 0;
	/* A second copy of a feature would free the first, into which the session points. */
	if (live->nr_batches && repeats_feature(&rec->header, record))
		return 0;
	if (pl_is_header_record(record->type))
		return pl_header_absorb(&rec->header, record, &rec->file, live->diag);
	pl_header_infer_arch_from(&rec->header, record);
	return pl_header_update_events(&rec->header, record);
}

/* Messages give the record's offset in the stream; all that follows uses @flat_offset. */
static int take_record(struct pl_live *live, struct pl_record record, u64 flat_offset)
{
	bool is_sample = record.type == PERF_RECORD_SAMPLE;
	u64 time;
	int err = pl_record_time(live->rec, &record, &time, live->diag);

	if (!err && !is_sample)
		err = take_header_record(live, &record);
	record.offset = flat_offset;
	if (!err && !is_sample && live->options.visit)
		err = live->options.visit(live->options.context, &record, live->diag);
	err = err ?: hold(live, &record, time);
	if (err)
		return err;
	live->rec->nr_samples += is_sample;
	return record.type == PERF_RECORD_FINISHED_ROUND ? end_round(live) : 0;
}

static int take_unpacked(void *context, const u8 *records, size_t size)
{
	struct pl_live *live = context;
	int err = 0;

	for (size_t at = 0; !err && at < size;) {
		struct pl_record record = pl_record_at(records + at, live->packed_at,
						       live->rec->header.swap);

		err = take_record(live, record, live->offset + live->nr_unpacked);
		live->nr_unpacked += record.size;
		at += record.size;
	}
	return err;
}

static void use(struct pl_live *live, size_t size)
{
	live->nr_used += size;
	live->offset += size;
}

/* Returns 1 after it has used some bytes, 0 if it needs more, or an error. */
static int take_next(struct pl_live *live)
{
	struct pl_recording *rec = live->rec;
	u64 left = live->bytes.size - live->nr_used, size;
	const u8 *data = left ? live->bytes.data + live->nr_used : NULL;
	struct pl_record record = { .data = data, .offset = live->offset };
	int err;

	if (live->payload_left) {
		size = min(live->payload_left, left);
		live->payload_left -= size;
		use(live, size);
		return size > 0;
	}
	if (!left || (left <= PL_RECORD_HEADER_SIZE / 2 && !live->has_ended))
		return 0;
	record.size = pl_stray_text_size(data, left, rec->header.swap, live->has_ended);
	if (record.size) {
		pl_recording_warn_of_text(rec, &record, live->diag);
		use(live, record.size);
		return 1;
	}
	if (left < PL_RECORD_HEADER_SIZE)
		return 0;
	record = pl_record_at(data, live->offset, rec->header.swap);
	err = pl_record_check(&record, rec->file.path, live->diag);
	if (err || record.size > left)
		return err;
	record.payload_size = pl_record_payload_size(&record, rec->header.swap);
	live->payload_left = record.payload_size;
	use(live, record.size);
	live->packed_at = record.offset;
	if (pl_record_is_compressed(record.type))
		err = pl_unpack(live->unpacker, rec->file.path, &record, live->diag);
	else
		err = take_record(live, record, record.offset + live->nr_unpacked);
	return err ?: 1;
}

static int take_all(struct pl_live *live)
{
	int ret = 1;

	while (ret > 0 && (live->due_bytes < BATCH_BYTES || live->has_ended))
		ret = take_next(live);
	return min(ret, 0);
}

/* Returns how many bytes came before @deadline, or an error. */
static long read_more(struct pl_live *live, u64 deadline)
{
	const struct pl_file *file = &live->rec->file;
	struct pl_buffer *bytes = &live->bytes;
	size_t size = min(file->size - live->file_offset, (u64)BLOCK_SIZE);
	size_t kept = bytes->size - live->nr_used;
	int ret;

	if (kept)
		memmove(bytes->data, bytes->data + live->nr_used, kept);
	bytes->size = kept;
	live->nr_used = 0;
	if (size) {
		ret = pl_file_read_into(file, bytes, size, live->file_offset, live->diag);
		live->file_offset += size;
	} else {
		ret = pl_stream_read(live->rec->stream, bytes, deadline, live->diag);
		live->has_ended = !ret;
	}
	return ret < 0 ? ret : (long)(bytes->size - kept);
}

/* Takes what the end of the stream has left over. */
static int take_end(struct pl_live *live)
{
	struct pl_recording *rec = live->rec;
	int err = take_all(live);

	if (err)
		return err;
	if (live->payload_left || live->nr_used < live->bytes.size)
		err = pl_fail_cut_record(rec->file.path, live->offset, live->diag);
	else
		err = pl_unpacker_check_end(live->unpacker, rec->file.path, live->offset,
					    live->diag);
	if (!err || !pl_stream_was_interrupted(rec->stream))
		return err;
	pl_warn_of_cut_record(rec->file.path, live->offset, live->diag);
	return 0;
}

/* Returns 0 when a batch is complete or the stream has ended, or an error. */
static int gather(struct pl_live *live)
{
	for (;;) {
		int err = take_all(live);
		long got;

		if (err || live->due_bytes >= BATCH_BYTES)
			return err;
		got = read_more(live, min(live->due_deadline, live->round_deadline));
		if (got < 0)
			return got;
		if (live->has_ended)
			return take_end(live);
		if (!got && pl_stream_now() >= live->round_deadline) {
			live->round_deadline = PL_STREAM_FOREVER;
			err = release(live, live->round_newest, SIZE_MAX);
			if (err || live->due.nr)
				return err;
		}
		if (pl_stream_now() >= live->due_deadline)
			return take_all(live);
	}
}

static void free_batch(struct pl_live *live)
{
	pl_vec_for_each(record, &live->due)
		free(*record);
	live->due.nr = 0;
	live->due_bytes = 0;
	live->due_deadline = PL_STREAM_FOREVER;
}

int pl_live_next(struct pl_live *live, struct pl_diag *diag)
{
	struct pl_recording *rec = live->rec;
	int err;

	free_batch(live);
	if (live->has_ended)
		return 0;
	live->diag = diag;
	live->settled = live->safe;
	err = gather(live);
	if (pl_is_bad_input(err)) {
		live->has_ended = true;
		rec->damage = strdup(diag->error.text);
		err = rec->damage ? 0 : -ENOMEM;
	}
	if (!err && live->has_ended)
		err = release(live, UINT64_MAX, SIZE_MAX);
	pl_recording_touch(rec);
	pl_header_infer_arch(&rec->header);
	pl_header_settle_events(&rec->header);
	live->nr_batches++;
	return err ?: 1;
}

struct pl_live *pl_live_new(struct pl_recording *rec, const struct pl_live_options *options)
{
	struct pl_live *live = malloc(sizeof(*live));

	if (!live)
		return NULL;
	*live = (struct pl_live){
		.rec = rec,
		.options = *options,
		.unpacker = pl_unpacker_new(rec->header.swap, take_unpacked, live),
		.file_offset = rec->start,
		.offset = rec->start,
		.round_deadline = PL_STREAM_FOREVER,
	};
	if (!live->unpacker) {
		free(live);
		return NULL;
	}
	pl_header_infer_arch(&rec->header);
	rec->batch = &live->due;
	return live;
}

void pl_live_free(struct pl_live *live)
{
	if (!live)
		return;
	live->rec->batch = NULL;
	free_batch(live);
	pl_vec_for_each(entry, &live->waiting)
		free(record_of(entry));
	pl_vec_free(&live->waiting);
	pl_vec_free(&live->due);
	pl_buffer_free(&live->bytes);
	pl_unpacker_free(live->unpacker);
	free(live);
}

u64 pl_live_settled(const struct pl_live *live)
{
	return live->settled;
}

int pl_live_visit_held(const struct pl_live *live, u32 type, pl_visit_fn visit, void *context,
		       struct pl_diag *diag)
{
	int err = 0;

	pl_vec_for_each(record, &live->due) {
		if (!err && (*record)->type == type)
			err = visit(context, *record, diag);
	}
	pl_vec_for_each(entry, &live->waiting) {
		if (!err && record_of(entry)->type == type)
			err = visit(context, record_of(entry), diag);
	}
	return err;
}
