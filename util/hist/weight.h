/* SPDX-License-Identifier: GPL-2.0-only */
/* How much some samples of one event weigh. */
#ifndef PL_HIST_WEIGHT_H
#define PL_HIST_WEIGHT_H

#include "util/base/types.h"

struct pl_weight {
	u64 count;	/* of samples */
	u64 period;	/* the sum of their periods */
};

static inline void pl_weight_add(struct pl_weight *sum, struct pl_weight more)
{
	sum->count += more.count;
	sum->period += more.period;
}

static inline double pl_percent(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

#endif
