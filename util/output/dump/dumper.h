/* SPDX-License-Identifier: GPL-2.0-only */
/* One record in hex and decoded, for the raw dumps of report and of script. */
#ifndef PL_OUTPUT_DUMP_DUMPER_H
#define PL_OUTPUT_DUMP_DUMPER_H

#include "util/base/outfile.h"
#include "util/machine/timeline.h"
#include "util/output/dump/sample.h"

/* In a pipe, the sample fields that the events have brought so far. */
struct pl_known_fields {
	u64 offset, sample_types;
};

/* Any thread may use it, once it is set up. */
struct pl_dumper {
	const struct pl_timeline *timeline;
	bool in_time_order;
	/* perf script has a use for other records than perf report has, and says so. */
	bool is_for_script;
	struct pl_sample_style style;
	PL_VEC(struct pl_known_fields) known;
};

/* Call it with the first three fields set. Returns 0 or -ENOMEM. */
int pl_dumper_init(struct pl_dumper *dumper);
void pl_dumper_free(struct pl_dumper *dumper);

void pl_dumper_put_sample(const struct pl_dumper *dumper, struct pl_buffer *out,
			  const struct pl_record *record, const struct pl_event *event,
			  const struct pl_sample *sample);
/* The two lines that name a sample's thread and object. */
void pl_dumper_put_place(const struct pl_dumper *dumper, struct pl_buffer *out,
			 const struct pl_sample *sample, u8 cpumode, struct pl_moment moment);

/*
 * Any record but a sample. If trace data follows it that can be decoded, *@trace is set to its
 * place. That text can be very long, so pl_dumper_write_trace() sends it straight to the output.
 */
int pl_dumper_put_other(const struct pl_dumper *dumper, struct pl_buffer *out,
			const struct pl_record *record, struct pl_extent *trace,
			struct pl_diag *diag);
int pl_dumper_write_trace(const struct pl_dumper *dumper, struct pl_outfile *out,
			  struct pl_extent trace, struct pl_diag *diag);

#endif
