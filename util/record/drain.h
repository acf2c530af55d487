/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A thread that does nothing but empty the ring buffers into memory. Unwinding can stall for a
 * while on a large library, and writing on a slow disk. Neither then costs a sample.
 */
#ifndef PL_RECORD_DRAIN_H
#define PL_RECORD_DRAIN_H

#include <time.h>

#include "util/record/counters.h"

/* Records from all CPUs. Any that one of them depends on is in the same batch or an earlier one. */
struct pl_batch {
	struct pl_buffer bytes;
	PL_VEC(struct pl_keyed) order;	/* each record's time, and its offset in ->bytes */
};

void pl_batch_free(struct pl_batch *batch);

static inline struct pl_record pl_batch_record(const struct pl_batch *batch, size_t index)
{
	u64 offset = batch->order.at[index].value;

	return pl_record_at(batch->bytes.data + offset, offset, false);
}

struct pl_drain;

/* @counters must stay open until the thread is stopped. */
int pl_drain_start(struct pl_drain **result, struct pl_counters *counters, struct pl_diag *diag);
/* Empties the rings a last time. What they held can still be taken. */
void pl_drain_stop(struct pl_drain *drain);
void pl_drain_free(struct pl_drain *drain);

/* Becomes readable ten times a second, and more often when the rings fill fast. */
int pl_drain_fd(const struct pl_drain *drain);
/* Clears that, and returns how many bytes wait to be taken. */
size_t pl_drain_backlog(struct pl_drain *drain);
/* Takes all that waits, in the order of time: 0 or -ENOMEM. Free @batch either way. */
int pl_drain_take(struct pl_drain *drain, struct pl_batch *batch);
/* Whether every recorded thread has ended, and all that descend from them. */
bool pl_drain_is_idle(const struct pl_drain *drain);

static inline u64 pl_clock_ns(int clockid)
{
	struct timespec now;

	clock_gettime(clockid, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

#endif
