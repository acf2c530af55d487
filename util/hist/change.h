/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Whether a change between two recordings is more than noise. There are two kinds of noise.
 *
 * Sampling: the number of samples in a function scatters by about its square root. With many rows,
 * some scatter far by chance, so the test is as much stricter as there are rows.
 *
 * Drift: a machine is not equally fast in each run. As far as the rest of the program changed in
 * the same direction, a change is put down to that, by no less than 5% and no more than 15%.
 */
#ifndef PL_HIST_CHANGE_H
#define PL_HIST_CHANGE_H

#include "util/hist/weight.h"

/* What something weighed in the old recording, and in the new one. */
struct pl_change {
	struct pl_weight old, new;
};

/* Whether it has samples enough that it could be significant at all. */
bool pl_change_is_testable(struct pl_change change);

/*
 * The chance that noise alone makes @part of @whole change this much, from 0 to 1. The whole may
 * be tested as a part of itself.
 */
double pl_change_p_value(struct pl_change part, struct pl_change whole);

/* Of two runs of one steady program, one in a hundred has a row that this is true for. */
bool pl_is_significant(double p_value, size_t nr_tested);

static inline double pl_change_amount(struct pl_change change)
{
	return (double)change.new.period - (double)change.old.period;
}

#endif
