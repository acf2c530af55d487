/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording that is still being written to a pipe, read in batches.
 *
 * Records wait in memory until they are due. As in perf, the end of a round makes those due that
 * are no newer than the round before. perf would keep the rest until the next round ends, which may
 * take seconds; here they are also due once the writer has been silent for a moment. The price is
 * that a record which missed its round by microseconds comes out late, and out of order.
 *
 * Nothing is written to disk, and a batch is freed when the next is asked for.
 */
#ifndef PL_DATA_LIVE_H
#define PL_DATA_LIVE_H

#include "util/data/recording.h"

struct pl_live;

struct pl_live_options {
	bool in_file_order;	/* every record is due at once */
	/* Sees each record but the samples as it arrives, which is before it is due. */
	pl_visit_fn visit;
	void *context;
};

/* For a recording that has a ->stream, in place of its scan. Returns NULL without memory. */
struct pl_live *pl_live_new(struct pl_recording *rec, const struct pl_live_options *options);
void pl_live_free(struct pl_live *live);

/*
 * Waits for the next batch, and makes it what a pass over the recording sees. Returns 1, 0 at the
 * end, or an error. As with the scan, damage ends the records, and pl_recording_check() reports it.
 */
int pl_live_next(struct pl_live *live, struct pl_diag *diag);

/* No record of this batch or a later one is older than this, unless its writer is at fault. */
u64 pl_live_settled(const struct pl_live *live);

/* Calls @visit for each record of this type that is in the batch, or is not due yet. */
int pl_live_visit_held(const struct pl_live *live, u32 type, pl_visit_fn visit, void *context,
		       struct pl_diag *diag);

#endif
