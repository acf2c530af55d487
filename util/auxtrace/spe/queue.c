// SPDX-License-Identifier: GPL-2.0-only
#include "util/auxtrace/spe/queue.h"

static int decode_piece(struct pl_spe_queue *queue, struct pl_diag *diag)
{
	const struct pl_spe_buffer *buffer = &queue->reader.trace->buffers.at[queue->next->value];
	struct pl_spe_piece *piece = &queue->ahead;
	int err;

	queue->reader.bytes = piece->bytes;
	err = pl_spe_reader_load(&queue->reader, buffer, queue->next_start, queue->piece_size,
				 diag);
	piece->bytes = queue->reader.bytes;
	queue->reader.bytes = (struct pl_buffer){};
	if (err)
		return err;
	piece->offset = buffer->offset;
	queue->next_start += queue->piece_size;
	if (queue->next_start >= buffer->size) {
		queue->next++;
		queue->next_start = 0;
	}
	while (!(err = pl_vec_reserve(&piece->ops, piece->ops.nr + 1))) {
		struct pl_spe_op *op = &piece->ops.at[piece->ops.nr];

		if (!pl_spe_reader_next(&queue->reader, op))
			break;
		op->base.number = ++queue->nr_ops;
		piece->ops.nr++;
	}
	return err;
}

static int decode_ahead(struct pl_spe_queue *queue, struct pl_diag *diag)
{
	int err = 0;

	while (!err && !queue->ahead.ops.nr && queue->next != queue->end)
		err = decode_piece(queue, diag);
	return err;
}

int pl_spe_queue_prepare(struct pl_spe_queue *queue, struct pl_diag *diag)
{
	int err;

	pthread_mutex_lock(&queue->lock);
	err = decode_ahead(queue, diag);
	pthread_mutex_unlock(&queue->lock);
	return err;
}

static void free_piece(struct pl_spe_piece *piece)
{
	pl_vec_free(&piece->ops);
	pl_buffer_free(&piece->bytes);
}

int pl_spe_queue_turn(struct pl_spe_queue *queue, struct pl_diag *diag)
{
	struct pl_spe_piece spent = queue->piece;
	int err;

	spent.ops.nr = 0;
	pthread_mutex_lock(&queue->lock);
	err = decode_ahead(queue, diag);
	if (queue->next == queue->end)
		free_piece(&spent);
	queue->piece = queue->ahead;
	queue->ahead = spent;
	pthread_mutex_unlock(&queue->lock);
	queue->at = 0;
	return err;
}

void pl_spe_queue_finish(struct pl_spe_queue *queue, struct pl_spe_counts *total)
{
	pl_spe_reader_finish(&queue->reader, total);
	free_piece(&queue->piece);
	free_piece(&queue->ahead);
}
