/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Recording a command, or running processes, with perf_event_open().
 *
 *	options -> plan -> counters -> drain -> store -> output
 *
 * The plan says which events to ask for, and the counters are those events, open. One thread
 * drains their ring buffers into batches. The main thread stores each batch as one round, and
 * unwinds its stack dumps on the way.
 */
#ifndef PL_RECORD_RECORD_H
#define PL_RECORD_RECORD_H

#include "util/base/diag.h"
#include "util/record/options.h"

struct pl_record_result {
	int status;			/* the command's, as from waitpid(); or 0 */
	bool is_file;			/* a finished recording lies at the output's path */
	bool wants_hardware_trace;	/* why it failed, if it did */
};

/*
 * Returns when the command has ended, even if recording failed before. Signals such as SIGINT wait
 * until the recording is whole. SIGPIPE, SIGCHLD, SIGALRM and the user's two stay blocked.
 */
int pl_record_run(const struct pl_record_options *options, struct pl_record_result *result,
		  struct pl_diag *diag);

#endif
