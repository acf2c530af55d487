// SPDX-License-Identifier: GPL-2.0-only
/*
 * TIME_CONV turns SPE's counter into the perf clock, even if -k put the other
 * records on another clock, and the two drift apart from boot. The kernel
 * hands over a stretch of trace just after its last record, which tells by
 * how much.
 */
#include "util/auxtrace/spe/reader.h"

#define NR_PROBES	64
/* How late a prompt handover can be, in nanoseconds; smaller skews cannot be seen. */
#define PROMPT		100000
/* A gap that no handover explains. */
#define IMPLAUSIBLE	100000000

/* 1 with the time from the stretch's last record to its handover; 0 if it has none. */
static int measure_gap(const struct pl_spe_trace *trace, const struct pl_spe_mark *stretch,
		       s64 *gap, struct pl_diag *diag)
{
	struct pl_spe_decoder decoder;
	struct pl_spe_record record;
	u8 tail[PL_SPE_RECORD_MAX];
	int found = 0;

	pl_vec_for_each(buffer, &trace->buffers) {
		u64 end = stretch->key - buffer->position, size = min(end, sizeof(tail));
		int err;

		if (pl_spe_buffer_owner(buffer) != stretch->owner || !end || end > buffer->size)
			continue;
		err = pl_file_read(trace->base.file, tail, size, buffer->offset + end - size, diag);
		if (err)
			return err;
		decoder = pl_spe_decoder_over(tail, size, stretch->key - size, false);
		while (pl_spe_decode(&decoder, &record)) {
			found = !!(record.has & PL_SPE_HAS_TIMESTAMP);
			*gap = stretch->time -
			       pl_time_conv_apply(&trace->base.timeline->time_conv, record.timestamp);
		}
		break;
	}
	return found;
}

int pl_spe_measure_skew(struct pl_spe_trace *trace, struct pl_diag *diag)
{
	size_t nr_probes = min(trace->stretches.nr, NR_PROBES), nr = 0, nr_prompt = 0;
	s64 gaps[NR_PROBES], least = INT64_MAX;

	if (!trace->base.event || !pl_attr_has(&trace->base.event->attr, PL_ATTR_USE_CLOCKID) ||
	    !trace->base.timeline->is_timed || !trace->base.timeline->time_conv.mult)
		return 0;
	for (size_t i = 0; i < nr_probes; i++) {
		size_t number = i * trace->stretches.nr / nr_probes;
		int ret = measure_gap(trace, &trace->stretches.at[number], &gaps[nr], diag);

		if (ret < 0)
			return ret;
		if (ret)
			least = min(least, gaps[nr]);
		nr += ret;
	}
	for (size_t i = 0; i < nr; i++)
		nr_prompt += (u64)gaps[i] - least < PROMPT;

	/* A lone late handover may be just that; an early one cannot be. */
	if (nr && (least < -PROMPT || least > (nr_prompt >= 3 ? PROMPT : IMPLAUSIBLE)))
		trace->skew = least;
	return 0;
}
