// SPDX-License-Identifier: GPL-2.0-only
/*
 * The pass in time order: one worker at a time merges a batch, and all work
 * on theirs. With a batch goes a share of the decoding for later ones.
 */
#include "util/auxtrace/spe/merge.h"
#include "util/auxtrace/spe/queue.h"
#include "util/data/rounds.h"

#define BATCH_ITEMS	1024
#define LOOK_AHEAD	8
#define BATCH_BYTES	((size_t)128 * 1024)
/* A piece of each queue, together. Two decoded ones take about six times as much. */
#define PIECES_BUDGET	((u64)4 << 20)

/* A record of the recording, which comes before the operation with that index. */
struct sideband {
	size_t index, start;
	u64 offset;
};

struct batch {
	PL_VEC(struct pl_spe_op) ops;
	PL_VEC(struct sideband) sidebands;
	struct pl_buffer packets, records;
	PL_VEC(size_t) to_decode;	/* queues whose next piece this worker decodes */
};

struct merge {
	const struct pl_spe_trace *trace;
	const struct pl_trace_pass *pass;
	void *context;
	struct pl_diag *diag;
	PL_VEC(struct pl_keyed) buffers;	/* their indexes, by queue */
	PL_VEC(struct pl_spe_queue) queues;
	PL_VEC(struct pl_keyed) heap;		/* of the queues, by their next operation */
	PL_VEC(size_t) turned;			/* queues that wait for a worker, oldest first */

	struct pl_rounds rounds;
	struct pl_buffer record;		/* the next one; empty after the last */
	u64 record_offset, record_time;
	PL_PER_WORKER(struct batch) batches;
};

static int turn_queue(struct merge *merge, size_t number, struct pl_diag *diag)
{
	/* One that no worker prepares is decoded here, at its next turn. */
	bool may_wait = merge->turned.nr < merge->queues.nr;
	int err = pl_spe_queue_turn(&merge->queues.at[number], diag);

	if (err || !may_wait)
		return err;
	return pl_vec_push(&merge->turned, number);
}

/* Without times, its number keeps a queue on top until it is spent. */
static u64 rank_of(const struct merge *merge, size_t number)
{
	const struct pl_spe_queue *queue = &merge->queues.at[number];

	return merge->trace->base.is_timed ? queue->piece.ops.at[queue->at].base.time : number;
}

static void sift_down(struct pl_keyed *heap, size_t nr, size_t at, struct pl_keyed entry)
{
	for (size_t child; (child = 2 * at + 1) < nr; at = child) {
		child += child + 1 < nr && heap[child + 1].key < heap[child].key;
		if (entry.key <= heap[child].key)
			break;
		heap[at] = heap[child];
	}
	heap[at] = entry;
}

static int gather_queues(struct merge *merge)
{
	const struct pl_spe_trace *trace = merge->trace;
	u64 piece_size = PL_SPE_PIECE_SIZE;

	for (size_t i = 0; i < trace->buffers.nr; i++) {
		struct pl_keyed entry = { .key = trace->buffers.at[i].queue, .value = i };

		if (pl_vec_push(&merge->buffers, entry))
			return -ENOMEM;
	}
	if (pl_sort_keyed(merge->buffers.at, merge->buffers.nr))
		return -ENOMEM;
	pl_vec_for_each(entry, &merge->buffers) {
		bool is_new = entry == merge->buffers.at || entry[-1].key != entry->key;
		struct pl_spe_queue queue = {
			.lock = PTHREAD_MUTEX_INITIALIZER, .next = entry, .reader.trace = trace,
		};

		if (is_new && pl_vec_push(&merge->queues, queue))
			return -ENOMEM;
		pl_vec_last(&merge->queues)->end = entry + 1;
	}
	while (piece_size > PL_SPE_BOUNDARY_WINDOW && piece_size * merge->queues.nr > PIECES_BUDGET)
		piece_size /= 2;
	pl_vec_for_each(queue, &merge->queues)
		queue->piece_size = piece_size;
	return 0;
}

static int start_queues(struct merge *merge, struct pl_diag *diag)
{
	for (size_t i = 0; i < merge->queues.nr; i++) {
		int ret = turn_queue(merge, i, diag);

		if (!ret && merge->queues.at[i].piece.ops.nr)
			ret = pl_vec_push(&merge->heap,
					  (struct pl_keyed){ .key = rank_of(merge, i),
							     .value = i });
		if (ret)
			return ret;
	}
	/* A sorted array is a heap. */
	return pl_sort_keyed(merge->heap.at, merge->heap.nr);
}

static int fetch_record(struct merge *merge, struct pl_diag *diag)
{
	const struct pl_recording *rec = merge->rounds.rec;
	struct pl_record record;
	struct pl_spot spot;
	int ret = pl_rounds_next(&merge->rounds, &spot);

	merge->record.size = 0;
	if (ret <= 0)
		return ret;
	ret = pl_file_read_into(rec->flat, &merge->record, spot.size, spot.offset, diag);
	if (ret)
		return ret;
	record = pl_record_at(merge->record.data, spot.offset, rec->header.swap);
	if (record.size != spot.size)
		return pl_recording_fail(rec, spot.offset, diag, "the file changed while it was read");
	merge->record_offset = spot.offset;
	return pl_record_time(rec, &record, &merge->record_time, diag);
}

static int take_record(struct merge *merge, struct batch *batch, struct pl_diag *diag)
{
	struct sideband sideband = {
		.index = batch->ops.nr, .start = batch->records.size,
		.offset = merge->record_offset,
	};

	pl_put_bytes(&batch->records, merge->record.data, merge->record.size);
	if (pl_buffer_status(&batch->records) || pl_vec_push(&batch->sidebands, sideband))
		return -ENOMEM;
	return fetch_record(merge, diag);
}

static int take_op(struct merge *merge, struct batch *batch, struct pl_diag *diag)
{
	struct pl_keyed top = merge->heap.at[0];
	struct pl_spe_queue *queue = &merge->queues.at[top.value];
	const struct pl_spe_op *op = &queue->piece.ops.at[queue->at++];

	batch->ops.at[batch->ops.nr++] = *op;
	if (unlikely(op->record.has & PL_SPE_HAS_UNKNOWN))
		pl_put_bytes(&batch->packets, op->packets, op->record.size);
	if (unlikely(queue->at == queue->piece.ops.nr)) {
		int err = turn_queue(merge, top.value, diag);

		if (err)
			return err;
	}
	if (queue->piece.ops.nr)
		top.key = rank_of(merge, top.value);
	else
		top = merge->heap.at[--merge->heap.nr];
	sift_down(merge->heap.at, merge->heap.nr, 0, top);
	return 0;
}

/* Queues tend to turn all at once, so each batch takes only about as much as it uses up. */
static int take_decoding(struct merge *merge, struct batch *batch)
{
	size_t nr = 0;

	batch->to_decode.nr = 0;
	for (size_t nr_ops = 0; nr < merge->turned.nr && nr_ops < BATCH_ITEMS; nr++) {
		if (pl_vec_push(&batch->to_decode, merge->turned.at[nr]))
			return -ENOMEM;
		nr_ops += merge->queues.at[merge->turned.at[nr]].piece.ops.nr;
	}
	merge->turned.nr -= nr;
	if (nr)
		memmove(merge->turned.at, merge->turned.at + nr, merge->turned.nr * sizeof(size_t));
	return 0;
}

static int claim_batch(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct merge *merge = context;
	struct batch *batch = pl_per_worker(&merge->batches, worker);
	int err = pl_vec_reserve(&batch->ops, BATCH_ITEMS);

	batch->ops.nr = 0;
	batch->sidebands.nr = 0;
	batch->packets.size = 0;
	batch->records.size = 0;
	while (!err && batch->ops.nr < BATCH_ITEMS && batch->records.size < BATCH_BYTES) {
		if (merge->record.size && (!merge->heap.nr || !merge->trace->base.is_timed ||
					   merge->record_time <= merge->heap.at[0].key))
			err = take_record(merge, batch, diag);
		else if (merge->heap.nr)
			err = take_op(merge, batch, diag);
		else
			break;
	}
	if (merge->pass->base.stage && merge->heap.nr)
		pl_progress(merge->diag, merge->pass->base.stage,
			    merge->queues.at[merge->heap.at[0].value].piece.offset,
			    merge->trace->base.file->size);
	err = err ?: take_decoding(merge, batch);
	err = err ?: pl_buffer_status(&batch->packets);
	if (err)
		return err;
	return batch->ops.nr || batch->sidebands.nr;
}

static int deliver_record(const struct merge *merge, unsigned int worker,
			  const struct sideband *sideband, struct pl_diag *diag)
{
	bool swap = merge->rounds.rec->header.swap;
	const u8 *bytes = pl_per_worker(&merge->batches, worker)->records.data + sideband->start;
	struct pl_record record = pl_record_at(bytes, sideband->offset, swap);

	if (pl_record_has_payload(record.type))
		record.payload_size = pl_record_payload_size(&record, swap);
	return merge->pass->base.record(merge->context, worker, &record, diag);
}

static int run_batch(void *context, unsigned int worker, struct pl_diag *diag)
{
	const struct merge *merge = context;
	const struct batch batch = *pl_per_worker(&merge->batches, worker);
	size_t nr_ops = 0, nr_records = 0, packets = 0;
	int err = 0;

	pl_vec_for_each(number, &batch.to_decode)
		err = err ?: pl_spe_queue_prepare(&merge->queues.at[*number], diag);
	while (!err && (nr_ops < batch.ops.nr || nr_records < batch.sidebands.nr)) {
		struct pl_spe_op *op;

		if (nr_records < batch.sidebands.nr &&
		    batch.sidebands.at[nr_records].index == nr_ops) {
			err = deliver_record(merge, worker, &batch.sidebands.at[nr_records++],
					     diag);
			continue;
		}
		if (merge->pass->expect && nr_ops + LOOK_AHEAD < batch.ops.nr)
			merge->pass->expect(merge->context, worker,
					    &batch.ops.at[nr_ops + LOOK_AHEAD].base);
		op = &batch.ops.at[nr_ops++];
		if (unlikely(op->record.has & PL_SPE_HAS_UNKNOWN)) {
			op->packets = batch.packets.data + packets;
			packets += op->record.size;
		}
		err = merge->pass->op(merge->context, worker, &op->base, diag);
	}
	return err;
}

static int commit_batch(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct merge *merge = context;

	return merge->pass->base.commit(merge->context, worker, diag);
}

static void free_merge(struct merge *merge, struct pl_spe_counts *counts)
{
	pl_vec_for_each(queue, &merge->queues)
		pl_spe_queue_finish(queue, counts);
	pl_for_each_worker(batch, &merge->batches) {
		pl_vec_free(&batch->ops);
		pl_vec_free(&batch->sidebands);
		pl_vec_free(&batch->to_decode);
		pl_buffer_free(&batch->packets);
		pl_buffer_free(&batch->records);
	}
	pl_per_worker_free(&merge->batches);
	pl_vec_free(&merge->buffers);
	pl_vec_free(&merge->queues);
	pl_vec_free(&merge->heap);
	pl_vec_free(&merge->turned);
	pl_rounds_free(&merge->rounds);
	pl_buffer_free(&merge->record);
}

int pl_spe_pass_in_time_order(struct pl_spe_trace *trace, const struct pl_trace_pass *pass,
			      void *context, struct pl_diag *diag)
{
	struct merge merge = { .trace = trace, .pass = pass, .context = context, .diag = diag };
	struct pl_work work = {
		.claim = claim_batch,
		.run = run_batch,
		.commit = pass->base.commit ? commit_batch : NULL,
	};
	int err = 0;

	if (pass->base.record) {
		const struct pl_recording *rec = trace->base.timeline->rec;

		if (!trace->buffers.nr)
			return pl_pass_in_time_order(rec, &pass->base, context, diag);
		pl_rounds_start(&merge.rounds, rec);
		err = fetch_record(&merge, diag);
	}
	err = err ?: pl_per_worker_alloc(&merge.batches);
	err = err ?: gather_queues(&merge);
	err = err ?: start_queues(&merge, diag);
	err = err ?: pl_work_run(&work, &merge, diag);
	err = err ?: pl_rounds_check(&merge.rounds, diag);
	free_merge(&merge, &trace->counts);
	return err;
}
