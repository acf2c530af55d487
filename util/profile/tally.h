/* SPDX-License-Identifier: GPL-2.0-only */
/* What became of a session's samples. Each resolver keeps a tally, and adds it to the session's. */
#ifndef PL_PROFILE_TALLY_H
#define PL_PROFILE_TALLY_H

#include "util/attach/account.h"
#include "util/profile/cut-stacks.h"
#include "util/profile/filter.h"

struct pl_tally {
	/* How many samples each filter let through, in their order. */
	u64 offered, in_time, on_cpus, of_threads, kept;
	u64 narrowed_out;
	struct pl_range times;	/* of those that were offered */
	unsigned int matches;	/* as from pl_narrower_matches() */

	/* Of the samples whose address was looked up. */
	u64 samples;
	struct pl_jit_account jit;
	u64 lost_jit_callers;	/* they have a name, but some caller in JIT code has lost its own */
	u64 poorly_named;	/* for --max-unnamed */
	u64 unjoined;		/* their deferred call chain never came */
	u64 not_unwound;	/* stack dumps of an architecture that we cannot unwind */
	struct pl_cut_stacks cuts;
	bool is_closed;		/* a second pass over the samples is running */
};

void pl_tally_add(struct pl_tally *total, const struct pl_tally *part);

static inline double pl_tally_unnamed_percent(const struct pl_tally *tally)
{
	return 100.0 * (double)tally->poorly_named / (double)max(tally->samples, 1);
}

#endif
