// SPDX-License-Identifier: GPL-2.0-only
#include "util/profile/tally.h"

void pl_tally_add(struct pl_tally *total, const struct pl_tally *part)
{
	if (!total->offered)
		total->times = PL_NO_RANGE;
	pl_range_join(&total->times, part->times);
	total->offered += part->offered;
	total->in_time += part->in_time;
	total->on_cpus += part->on_cpus;
	total->of_threads += part->of_threads;
	total->kept += part->kept;
	total->narrowed_out += part->narrowed_out;
	total->matches |= part->matches;
	total->samples += part->samples;
	pl_jit_account_add(&total->jit, &part->jit);
	total->lost_jit_callers += part->lost_jit_callers;
	total->poorly_named += part->poorly_named;
	total->unjoined += part->unjoined;
	total->not_unwound += part->not_unwound;
	pl_cut_stacks_add(&total->cuts, &part->cuts);
}
