/* SPDX-License-Identifier: GPL-2.0-only */
/* The way of the kernel's records into the output: stacks are unwound, and all is counted. */
#ifndef PL_RECORD_STORE_H
#define PL_RECORD_STORE_H

#include "util/record/drain.h"
#include "util/record/held-files.h"
#include "util/record/rounds.h"
#include "util/record/writers.h"

struct pl_record_store {
	/* The caller sets these. */
	const struct pl_evlist *opened;	/* the events as the kernel has them */
	struct pl_recording *rec;	/* its header has them as they are stored */
	struct pl_record_output *output;
	struct pl_writers *writers;
	struct pl_held_files *files;

	struct pl_chain_maker *chains;	/* made for the first batch, if an event dumps stacks */
	u64 nr_lost, nr_throttled;
	u64 first_time, last_time;	/* of the samples */
	u64 epoch_cost;			/* the CPU time that the last timeline took, in ns */
	struct pl_pool build_ids;
	struct pl_held_rounds rounds;
};

/* Makes one round of @batch, and writes the rounds that are due. */
int pl_record_store_batch(struct pl_record_store *store, const struct pl_batch *batch,
			  struct pl_diag *diag);
/* Writes the remaining rounds. */
int pl_record_store_flush(struct pl_record_store *store, struct pl_diag *diag);
/* Gives the header what only the end can tell: 0 or -ENOMEM. */
int pl_record_store_describe(struct pl_record_store *store);
void pl_record_store_free(struct pl_record_store *store);

#endif
