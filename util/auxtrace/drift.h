/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How far the recording's clock is ahead of a trace's, over time.
 *
 * A trace is stamped by a hardware counter, which TIME_CONV turns into the perf clock. Under
 * `perf record -k` all other records are on another clock. That one starts elsewhere, and NTP makes
 * it run faster or slower, at a rate that changes now and then.
 *
 * The evidence is pairs of events, one on each clock, of which the second follows the first by a
 * delay that is often tiny and never negative. So the true offset runs along the underside of the
 * observed gaps. We follow that with a straight line for each short span of time.
 */
#ifndef PL_AUXTRACE_DRIFT_H
#define PL_AUXTRACE_DRIFT_H

#include "util/base/vec.h"

struct pl_drift_point {
	u64 time;	/* on the trace's clock */
	s64 offset;
};

/* All zeroes means that the clocks agree. */
struct pl_drift {
	PL_VEC(struct pl_drift_point) points;	/* by time; a single one is a constant offset */
};

/* The part of the drift that the last lookup fell in. All zeroes is a fresh one. */
struct pl_drift_cursor {
	u64 from, until;
	struct pl_drift_point origin;
	double slope;
};

/* Sorts @gaps, and fits an empty @drift to them. Returns 0 or -ENOMEM. */
int pl_drift_fit(struct pl_drift *drift, struct pl_drift_point *gaps, size_t nr);
void pl_drift_seek(const struct pl_drift *drift, struct pl_drift_cursor *cursor, u64 time);
/* The straight line that comes nearest to the whole of a drift that is not empty. */
struct pl_drift_cursor pl_drift_straighten(const struct pl_drift *drift);

static inline u64 pl_drift_follow(const struct pl_drift_cursor *line, u64 time)
{
	return time + line->origin.offset + (s64)(line->slope * (s64)(time - line->origin.time));
}

/* Turns a time of the trace's clock into one of the recording's. */
static inline u64 pl_drift_apply(const struct pl_drift *drift, struct pl_drift_cursor *cursor,
				 u64 time)
{
	if (likely(!drift->points.nr))
		return time;
	if (time < cursor->from || time >= cursor->until)
		pl_drift_seek(drift, cursor, time);
	return pl_drift_follow(cursor, time);
}

#endif
