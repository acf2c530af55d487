// SPDX-License-Identifier: GPL-2.0-only
/* Converting the times in a dump, once it is known how its clock relates to the recording's. */
#include "util/machine/timeline.h"

u64 pl_timeline_jit_time(const struct pl_timeline *timeline, const struct pl_jit_source *source,
			 u64 time)
{
	s64 offset = source->clock.offset;

	if (source->clock.kind == PL_CLOCK_NONE)
		return 0;
	if (source->clock.kind == PL_CLOCK_COUNTER)
		return pl_time_conv_apply(&timeline->time_conv, time);
	return offset < 0 ? pl_sub_saturating(time, -(u64)offset) : pl_add_saturating(time, offset);
}
