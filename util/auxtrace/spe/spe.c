// SPDX-License-Identifier: GPL-2.0-only
/* The table of operations for Arm SPE. */
#include "arch/arm64/spe/dump.h"
#include "arch/arm64/spe/info.h"
#include "util/auxtrace/spe/merge.h"
#include "util/auxtrace/spe/pass.h"
#include "util/auxtrace/spe/synth.h"
#include "util/base/warnings.h"

static struct pl_spe_trace *new_trace(struct pl_trace **base, const struct pl_file *file)
{
	struct pl_spe_trace *trace = calloc(1, sizeof(*trace));

	if (!trace)
		return NULL;
	trace->base = (struct pl_trace){ .ops = &pl_spe_ops, .file = file };
	*base = &trace->base;
	return trace;
}

static int open_trace(struct pl_trace **base, const struct pl_timeline *timeline,
		      struct pl_diag *diag)
{
	struct pl_spe_trace *trace = new_trace(base, timeline->rec->flat);

	if (!trace)
		return -ENOMEM;
	trace->base.timeline = timeline;
	return pl_spe_trace_index(trace, diag);
}

int pl_spe_open_raw(struct pl_trace **base, const struct pl_file *file, u64 midr,
		    struct pl_diag *diag)
{
	struct pl_spe_buffer buffer = {
		.size = file->size, .cpu = -1, .tid = -1, .core = pl_spe_core_find(midr, 0),
	};
	struct pl_spe_trace *trace = new_trace(base, file);
	char magic[9] = {};
	int err;

	if (!trace)
		return -ENOMEM;
	err = pl_file_read(file, magic, min(file->size, sizeof(magic) - 1), 0, diag);
	if (err)
		return err;
	/* A recording's buffers would decode, but as damage and as records without names. */
	if (!strcmp(magic, "PERFILE2") || !strcmp(magic, "2ELIFREP"))
		return pl_fail_refused(diag,
				       "%s: is a recording, not a bare SPE buffer; give it with -i",
				       file->path);
	return buffer.size ? pl_vec_push(&trace->buffers, buffer) : 0;
}

static void free_trace(struct pl_trace *base)
{
	struct pl_spe_trace *trace = (struct pl_spe_trace *)base;

	pl_vec_free(&trace->buffers);
	pl_vec_free(&trace->switches);
	pl_vec_free(&trace->handovers);
	pl_vec_free(&trace->drift.points);
	free(trace);
}

static int run(struct pl_trace *base, const struct pl_trace_pass *pass, void *context,
	       struct pl_diag *diag)
{
	struct pl_spe_trace *trace = (struct pl_spe_trace *)base;

	trace->counts = (struct pl_spe_counts){};
	if (pass->in_time_order)
		return pl_spe_pass_in_time_order(trace, pass, context, diag);
	return pl_spe_pass_in_file_order(trace, pass, context, diag);
}

static void warn_of_flag(const char *path, u64 count, const char *what, struct pl_diag *diag)
{
	if (count)
		pl_warn(diag, PL_WARN_SPE_FLAGGED,
			"%s: the kernel flagged %" PRIu64 " stretch%s of the SPE trace %s", path,
			count, count == 1 ? "" : "es", what);
}

static void warn_of_times(const struct pl_spe_trace *trace, const char *path, struct pl_diag *diag)
{
	const struct pl_drift_point *points = trace->drift.points.at;
	size_t nr_points = trace->drift.points.nr;
	u64 nr = trace->counts.without_time;

	if (trace->counts.unconverted && trace->base.is_timed)
		pl_warn(diag, PL_WARN_SPE_NO_TIME,
			"%s: no TIME_CONV record converts SPE's timestamps, so %" PRIu64 " SPE record%s took the time of the buffer; for exact times, record with perf 5.13 or later",
			path, nr, pl_plural(nr));
	else if (nr && trace->base.is_timed)
		pl_warn(diag, PL_WARN_SPE_NO_TIME,
			"%s: %" PRIu64 " SPE record%s without a time took that of the buffer; record with arm_spe/ts_enable=1/",
			path, nr, pl_plural(nr));

	if (nr_points == 1)
		pl_note(diag, "%s: SPE times were moved by %+.6f s, onto the clock that -k chose",
			path, points[0].offset / 1e9);
	else if (nr_points)
		pl_note(diag,
			"%s: SPE times were moved by %+.6f s at first and by %+.6f s in the end, onto the clock that -k chose",
			path, points[0].offset / 1e9, points[nr_points - 1].offset / 1e9);
}

static void warn_of_threads(const struct pl_spe_trace *trace, const char *path,
			    struct pl_diag *diag)
{
	u64 nr = trace->counts.without_thread;
	const char *cause = "no context packet or switch record gives";
	const char *cure =
		"as root on a kernel with CONFIG_PID_IN_CONTEXTIDR, or with --switch-events";
	const char *outcome = "which may be misplaced";

	if (!nr)
		return;
	if (trace->has_foreign_tids) {
		cause = "perf ran in a pid namespace, where only switch records count; none gives";
		cure = "with --switch-events and arm_spe/ts_enable=1/";
	}
	if (trace->buffers.at[0].tid == -1)
		outcome = "so it is unknown";
	pl_warn(diag, PL_WARN_SPE_NO_THREAD,
		"%s: %s the thread of %" PRIu64 " SPE record%s, %s; record %s", path, cause, nr,
		pl_plural(nr), outcome, cure);
}

static void warn(const struct pl_trace *base, struct pl_diag *diag)
{
	const struct pl_spe_trace *trace = (const struct pl_spe_trace *)base;
	const struct pl_spe_counts *counts = &trace->counts;
	const struct pl_timeline *timeline = base->timeline;
	const char *path = timeline ? timeline->rec->file.path : base->file->path;

	if (counts->damaged)
		pl_warn(diag, PL_WARN_SPE_DAMAGED,
			"%s: offset %#" PRIx64 ": left out %" PRIu64 " incomplete or damaged SPE record%s, from this buffer on%s",
			path, counts->first_damage, counts->damaged, pl_plural(counts->damaged),
			timeline ? "; report -D shows the packets" : "; -D shows the packets");
	warn_of_flag(path, trace->nr_truncated,
		     "as truncated, so records were lost; record with a larger AUX buffer (-m ,SIZE) or a longer period (-c)",
		     diag);
	warn_of_flag(path, trace->nr_partial,
		     "as ending in a partial record; record with a larger AUX buffer (-m ,SIZE)",
		     diag);
	warn_of_flag(path, trace->nr_collided,
		     "for collisions, so slow operations hid others; record with a longer period (-c)",
		     diag);
	if (!timeline)
		return;
	warn_of_times(trace, path, diag);
	warn_of_threads(trace, path, diag);
}

/* perf takes TIME_CONV at its word even under -k. That can hold a drift, if it is straight. */
static int correct_clock(const struct pl_trace *base, struct pl_edits *edits)
{
	const struct pl_spe_trace *trace = (const struct pl_spe_trace *)base;
	struct pl_body body = { .type = PERF_RECORD_TIME_CONV, .time_conv = trace->time_conv };
	struct pl_time_conv *conv = &body.time_conv;
	size_t start = edits->bytes.size;
	struct pl_drift_cursor line;
	double rate = 1;
	int err;

	if (!trace->drift.points.nr)
		return 0;
	line = pl_drift_straighten(&trace->drift);
	if (line.slope && conv->mult <= UINT32_MAX) {
		u64 old;

		/* perf keeps 32 bits of the multiplier. The more are used, the finer the rate. */
		for (; conv->mult < BIT_ULL(30) && conv->shift < 30; conv->shift++)
			conv->mult *= 2;
		old = conv->mult;
		conv->mult = (u64)(2 * old * (1 + line.slope) + 1) / 2;
		rate = (double)conv->mult / old;
	}
	/* The new rate applies from the counter's zero, not from the line's origin. */
	conv->zero -= (s64)((rate - 1) * (s64)(line.origin.time - conv->zero));
	conv->zero += line.origin.offset;
	err = pl_body_encode(&edits->bytes, NULL, &body);
	if (err)
		return err;
	return pl_edits_add(edits, trace->time_conv_offset, trace->time_conv_size, start);
}

static void describe(const struct pl_traced_op *op, struct pl_mem_op *described)
{
	pl_spe_describe(pl_spe_op(op)->core, &pl_spe_op(op)->record, described);
}

static void list_addresses(const struct pl_traced_op *op, u64 addresses[PL_TRACE_MAX_ADDRESSES])
{
	const struct pl_spe_record *record = &pl_spe_op(op)->record;

	addresses[0] = pl_spe_address(record, PL_SPE_TARGET);
	addresses[1] = pl_spe_address(record, PL_SPE_VIRTUAL);
	addresses[2] = pl_spe_address(record, PL_SPE_PREVIOUS_TARGET);
}

static const char *dump_info(struct pl_buffer *out, const struct pl_auxtrace_info *body)
{
	struct pl_spe_info info;
	const char *fault;

	if (body->type != PERF_AUXTRACE_ARM_SPE)
		return NULL;
	fault = pl_spe_info_parse(&info, body->priv);
	if (!fault)
		pl_spe_info_dump(out, &info);
	return fault;
}

const struct pl_trace_ops pl_spe_ops = {
	.is_in		= pl_spe_trace_is_in,
	.open		= open_trace,
	.free		= free_trace,
	.run		= run,
	.warn		= warn,
	.correct_clock	= correct_clock,
	.events		= pl_spe_events,
	.synthesise	= pl_spe_synthesise,
	.describe	= describe,
	.addresses	= list_addresses,
	.dump_info	= dump_info,
	.dump_data	= pl_spe_dump_file,
};
