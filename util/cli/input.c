// SPDX-License-Identifier: GPL-2.0-only
#include "util/cli/input.h"

#define PL_SETTINGS struct pl_input_options

const struct pl_option pl_input_options[] = {
	OPT_STRING('i', "input", path, "file", "input file name, or - (default: perf.data)"),
	OPT_FLAG('f', "force", force, "read files that belong to another user"),
	OPT_FLAG('q', "quiet", quiet, "print no summary and no progress"),
	OPT_COUNT('v', "verbose", verbose, "say more about what is found and used"),
	OPT_END()
};

int pl_input_open(const struct pl_input_options *options, struct pl_recording *rec,
		  struct pl_diag *diag)
{
	diag->stream = stderr;
	diag->quiet = options->quiet;
	diag->verbose = options->verbose;
	if (options->may_be_live)
		return pl_recording_open_live(rec, options->path, options->force, diag);
	return pl_recording_open(rec, options->path, options->force, diag);
}
