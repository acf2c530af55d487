// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe/synth.h"
#include "util/inject/spe.h"

/* In a timed recording, the offset of an operation's moment is PL_BY_TIME. */
static int touch_op(void *context, unsigned int worker, const struct pl_spe_op *op,
		    struct pl_diag *diag)
{
	int err = 0;

	for (int index = 0; !err && index < PL_SPE_NR_ADDRESSES; index++) {
		u64 address = pl_spe_address(&op->record, index);

		if (address && index != PL_SPE_PHYSICAL)
			err = pl_uses_touch(context, worker, op->pid, op->tid, address, op->moment,
					    index == PL_SPE_PC &&
					    pl_spe_cpumode(&op->record) == PERF_RECORD_MISC_USER);
	}
	return err;
}

int pl_uses_touch_spe(struct pl_uses *uses, struct pl_spe_trace *trace, struct pl_diag *diag)
{
	static const struct pl_spe_pass pass = { { .stage = "finding the traced functions" },
						 touch_op };

	return pl_spe_pass_in_file_order(trace, &pass, uses, diag);
}

int pl_edit_spe_clock(const struct pl_spe_trace *trace, struct pl_edits *edits)
{
	struct pl_body body = { .type = PERF_RECORD_TIME_CONV,
				.time_conv = trace->timeline->time_conv };
	size_t start = edits->bytes.size;

	if (!trace->skew)
		return 0;
	body.time_conv.zero += trace->skew;
	return pl_body_encode(&edits->bytes, NULL, &body) ?:
	       pl_edits_add(edits, trace->time_conv_offset, trace->time_conv_size, start);
}
