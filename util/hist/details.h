/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sums over a row's own samples that few reports show. A profile keeps what they need only if it is
 * asked to, as one more value of each stack, which does not tell rows apart.
 */
#ifndef PL_HIST_DETAILS_H
#define PL_HIST_DETAILS_H

#include "util/hist/stack.h"

enum pl_detail {
	/* Periods, by the level of privilege. */
	PL_DETAIL_KERNEL,
	PL_DETAIL_USER,
	PL_DETAIL_GUEST_KERNEL,
	PL_DETAIL_GUEST_USER,
	/* The three parts of a sample's weight. */
	PL_DETAIL_WEIGHT1,
	PL_DETAIL_WEIGHT2,
	PL_DETAIL_WEIGHT3,
	PL_NR_DETAILS,
};

/* Sets of them, with a bit for each. */
#define PL_DETAILS_OF_LEVELS	((1U << PL_DETAIL_WEIGHT1) - 1)
#define PL_DETAILS_OF_WEIGHTS	((1U << PL_NR_DETAILS) - 1 - PL_DETAILS_OF_LEVELS)

struct pl_details {
	u64 sums[PL_NR_DETAILS];
};

struct pl_hists;
struct pl_sampled;

/* What a stack must keep of @sampled for the set @wanted. */
struct pl_value pl_details_of_sample(const struct pl_sampled *sampled, unsigned int wanted);
/* Sets @hists->details. Returns 0 or -ENOMEM. */
int pl_hists_add_up_details(struct pl_hists *hists);

#endif
