/* SPDX-License-Identifier: GPL-2.0-only */
/* The modes of report that show the recording itself instead of a profile. */
#ifndef PL_CLI_DUMP_H
#define PL_CLI_DUMP_H

#include "util/cli/options.h"
#include "util/data/recording.h"

struct pl_dump_options {
	bool raw, unordered, stats, tasks, mmaps;
	bool header, header_only, full_header;
};

extern const struct pl_option pl_dump_options[];

static inline bool pl_dump_is_asked(const struct pl_dump_options *options)
{
	return options->raw || options->stats || options->tasks || options->mmaps ||
	       options->header_only;
}

/* Runs the mode that is asked for, on a recording that is open and not yet scanned. */
int pl_dump_run(const struct pl_dump_options *options, struct pl_recording *rec,
		struct pl_diag *diag);

/* perf's first line in a sorted dump of records that cannot be sorted; else nothing. */
void pl_dump_put_order_notice(const struct pl_recording *rec, struct pl_buffer *out);

/* What a report starts with: the header if it is asked for, else the hint; nothing if quiet. */
int pl_dump_put_banner(const struct pl_dump_options *options, struct pl_recording *rec,
		       struct pl_buffer *out, struct pl_diag *diag);

#endif
