/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of every command that reads a recording. */
#ifndef PL_CLI_INPUT_H
#define PL_CLI_INPUT_H

#include "util/cli/options.h"
#include "util/data/recording.h"

struct pl_input_options {
	const char *path;
	bool force, quiet;
	bool may_be_live;	/* the command can follow a pipe that is still being written */
	int verbose;
};

extern const struct pl_option pl_input_options[];

/* Points @diag at standard error, as loud as the options ask, and opens the recording. */
int pl_input_open(const struct pl_input_options *options, struct pl_recording *rec,
		  struct pl_diag *diag);

#endif
