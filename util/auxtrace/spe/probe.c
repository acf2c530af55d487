// SPDX-License-Identifier: GPL-2.0-only
#include "util/auxtrace/spe/probe.h"

/* How many handovers to look at, for the thread ids alone and for a clock that may drift. */
#define FEW_PROBES	64
#define MANY_PROBES	4096
/* This holds several records of any known core. */
#define TAIL_SIZE	512

struct evidence {
	PL_VEC(struct pl_drift_point) gaps;
	bool tid_agreed, tid_was_unknown;
};

/* Reads the last record before @end in @buffer. If there is none, @last has nothing. */
static int read_last_record(const struct pl_spe_trace *trace, const struct pl_spe_buffer *buffer,
			    u64 end, struct pl_spe_record *last, struct pl_diag *diag)
{
	u8 tail[TAIL_SIZE];
	u64 size = min(end, sizeof(tail));
	struct pl_spe_decoder decoder;
	struct pl_spe_record record;
	int err = pl_file_read(trace->base.file, tail, size, buffer->offset + end - size, diag);

	*last = (struct pl_spe_record){};
	if (err)
		return err;
	decoder = pl_spe_decoder_over(tail, size, buffer->position + end - size, false);
	while (pl_spe_decode(&decoder, &record))
		*last = record;
	return 0;
}

static int probe(const struct pl_spe_trace *trace, const struct pl_spe_buffer *buffer,
		 const struct pl_spe_mark *handover, struct evidence *evidence,
		 struct pl_diag *diag)
{
	struct pl_drift_point gap;
	struct pl_spe_record last;
	int err = read_last_record(trace, buffer, handover->key - buffer->position, &last, diag);

	if (err)
		return err;
	/* The idle task is 0 in every namespace. */
	if (last.context && handover->tid > 0) {
		evidence->tid_agreed |= (s32)last.context == handover->tid;
		evidence->tid_was_unknown |= !pl_timeline_thread(trace->base.timeline, last.context,
								 PL_END_OF_TIME, NULL);
	}
	if (!(last.has & PL_SPE_HAS_TIMESTAMP))
		return 0;
	gap.time = pl_time_conv_apply(&trace->time_conv, last.timestamp);
	gap.offset = handover->time - gap.time;
	return pl_vec_push(&evidence->gaps, gap);
}

/* Returns how many stretches end in @buffer, and the index of the first one's handover. */
static size_t handovers_in(const struct pl_spe_trace *trace, const struct pl_spe_buffer *buffer,
			   size_t *first)
{
	s32 owner = pl_spe_buffer_owner(buffer);
	u64 end = pl_add_saturating(buffer->position, buffer->size);

	*first = pl_spe_marks_after(&trace->handovers, owner, buffer->position);
	return pl_spe_marks_after(&trace->handovers, owner, end) - *first;
}

static bool is_on_another_clock(const struct pl_spe_trace *trace)
{
	const struct pl_event *event = trace->base.event;

	return event && pl_attr_has(&event->attr, PL_ATTR_USE_CLOCKID) &&
	       trace->base.timeline->is_timed && trace->time_conv.mult;
}

int pl_spe_probe(struct pl_spe_trace *trace, struct pl_diag *diag)
{
	size_t first, total = 0, stride, next = 0;
	struct evidence evidence = {};
	int err = 0;

	pl_vec_for_each(buffer, &trace->buffers)
		total += handovers_in(trace, buffer, &first);
	stride = total / (is_on_another_clock(trace) ? MANY_PROBES : FEW_PROBES) + 1;
	pl_vec_for_each(buffer, &trace->buffers) {
		size_t nr = handovers_in(trace, buffer, &first);

		for (; !err && next < nr; next += stride)
			err = probe(trace, buffer, &trace->handovers.at[first + next], &evidence,
				    diag);
		next -= nr;
	}
	trace->has_foreign_tids = evidence.tid_was_unknown && !evidence.tid_agreed;
	if (!err && is_on_another_clock(trace))
		err = pl_drift_fit(&trace->drift, evidence.gaps.at, evidence.gaps.nr);
	pl_vec_free(&evidence.gaps);
	return err;
}
