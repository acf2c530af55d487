// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/activity.h"
#include "util/profile/time-filter.h"

static struct pl_range covered_times(const struct pl_session *session)
{
	return pl_session_clip_times(session, session->sample_times);
}

static u64 slot_length(struct pl_range times)
{
	return pl_sub_saturating(times.last, times.first) / PL_NR_SLOTS + 1;
}

static int provenance_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	const struct pl_resolver *resolver = reader->resolver;
	const struct pl_sample_id *id = &resolver->sampled->sample->id;
	struct pl_range times = covered_times(resolver->session);
	u64 slot = pl_sub_saturating(id->time, times.first) / slot_length(times);
	u64 process = resolver->process ? resolver->process->index + 1 : 0;

	value->bits = (u64)(u32)id->pid << 32 | (u32)id->tid;
	value->number = process << 32 | min(slot, PL_NR_SLOTS - 1);
	return 0;
}

int pl_activity_add_key(struct pl_sort_order *order, struct pl_session *session,
			struct pl_diag *diag)
{
	static const struct pl_sort_key key = { .name = "provenance", .of_sample = provenance_of };

	if (order->nr == PL_MAX_SORT_KEYS)
		return pl_fail_usage(diag, "the browser takes at most %d keys; add --stdio",
				     PL_MAX_SORT_KEYS - 1);
	order->keys[order->nr++] = &key;
	return pl_session_find_times(session, diag);
}

struct pl_provenance pl_stack_provenance(const struct pl_profile *profile,
					 const struct pl_stack *stack)
{
	struct pl_value value = pl_stack_values(stack)[profile->keys.nr - 1];

	return (struct pl_provenance){
		.pid = (s32)(value.bits >> 32),
		.tid = (s32)value.bits,
		.process = value.number >> 32,
		.slot = (u32)value.number,
	};
}

u64 pl_slot_start(const struct pl_session *session, u32 slot)
{
	struct pl_range times = covered_times(session);

	return min(slot * slot_length(times), pl_sub_saturating(times.last, times.first));
}
