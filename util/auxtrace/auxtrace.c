// SPDX-License-Identifier: GPL-2.0-only
#include "util/auxtrace/auxtrace.h"
#include "util/auxtrace/spe/spe.h"
#include "util/base/warnings.h"

static const struct pl_trace_ops *const decoders[] = {
	&pl_spe_ops,
};

const struct pl_trace_ops *pl_trace_ops_of(const struct pl_recording *rec)
{
	for (size_t i = 0; i < ARRAY_SIZE(decoders); i++) {
		if (decoders[i]->is_in(rec))
			return decoders[i];
	}
	return NULL;
}

static const char *kind_of_trace(u32 aux_type)
{
	static const char *const kinds[] = {
		[1] = "Intel PT", [2] = "Intel BTS", [3] = "CoreSight ETM", [5] = "s390 CPU-MF",
		[6] = "HiSilicon PTT",
	};

	return aux_type < ARRAY_SIZE(kinds) && kinds[aux_type] ? kinds[aux_type] : "hardware";
}

static bool has_aux_data(const struct pl_recording *rec)
{
	pl_vec_for_each(landmark, &rec->landmarks) {
		if (landmark->type == PERF_RECORD_AUXTRACE)
			return true;
	}
	return false;
}

void pl_trace_warn_undecoded(const struct pl_recording *rec, struct pl_diag *diag)
{
	if (has_aux_data(rec))
		pl_warn(diag, PL_WARN_TRACE_NOT_DECODED,
			"%s: its %s trace is not decoded, so only the other samples are shown; use perf for it",
			rec->file.path, kind_of_trace(rec->aux_type));
}

int pl_trace_fail_missing(const struct pl_recording *rec, struct pl_diag *diag)
{
	if (has_aux_data(rec))
		return pl_fail_refused(diag, "%s: its %s trace is not decoded; use perf for it",
				       rec->file.path, kind_of_trace(rec->aux_type));
	return pl_fail_refused(diag,
			       "%s: holds no Arm SPE trace; make one with perf record -e arm_spe// -- COMMAND",
			       rec->file.path);
}

int pl_trace_open(struct pl_trace **trace, const struct pl_timeline *timeline,
		  struct pl_diag *diag)
{
	const struct pl_trace_ops *ops = pl_trace_ops_of(timeline->rec);
	int err;

	*trace = NULL;
	if (!ops)
		return 0;
	err = ops->open(trace, timeline, diag);
	if (err) {
		pl_trace_free(*trace);
		*trace = NULL;
	}
	return err;
}

void pl_trace_free(struct pl_trace *trace)
{
	if (trace)
		trace->ops->free(trace);
}

int pl_trace_run(struct pl_trace *trace, const struct pl_trace_pass *pass, void *context,
		 struct pl_diag *diag)
{
	return trace ? trace->ops->run(trace, pass, context, diag) : 0;
}

void pl_trace_warn(const struct pl_trace *trace, struct pl_diag *diag)
{
	if (trace)
		trace->ops->warn(trace, diag);
}

int pl_trace_correct_clock(const struct pl_trace *trace, struct pl_edits *edits)
{
	return trace ? trace->ops->correct_clock(trace, edits) : 0;
}
