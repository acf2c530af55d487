/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A queue gives the operations of one CPU or thread, in order. While one piece of it is being
 * merged, any worker may decode the next.
 */
#ifndef PL_AUXTRACE_SPE_QUEUE_H
#define PL_AUXTRACE_SPE_QUEUE_H

#include <pthread.h>

#include "util/auxtrace/spe/reader.h"

struct pl_spe_piece {
	PL_VEC(struct pl_spe_op) ops;
	struct pl_buffer bytes;		/* that they point into */
	u64 offset;			/* of its buffer */
};

struct pl_spe_queue {
	/* The merge's own. */
	struct pl_spe_piece piece;
	size_t at;

	pthread_mutex_t lock;
	const struct pl_keyed *next, *end;	/* the indexes of the buffers that are left */
	u64 next_start, piece_size, nr_ops;
	struct pl_spe_reader reader;
	struct pl_spe_piece ahead;
};

/* Decodes the next piece, unless that is done. For any thread. */
int pl_spe_queue_prepare(struct pl_spe_queue *queue, struct pl_diag *diag);
/* Makes the next piece ->piece, which is empty only at the queue's end. */
int pl_spe_queue_turn(struct pl_spe_queue *queue, struct pl_diag *diag);
/* Frees the queue, and adds what it counted to @total. */
void pl_spe_queue_finish(struct pl_spe_queue *queue, struct pl_spe_counts *total);

#endif
