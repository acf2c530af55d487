/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The command that is recorded. It runs as it would without us: with our standard streams, in our
 * process group, and with the signals that were meant for it.
 */
#ifndef PL_RECORD_WORKLOAD_H
#define PL_RECORD_WORKLOAD_H

#include <signal.h>
#include <sys/resource.h>

#include "util/base/diag.h"

struct pl_workload {
	const char *const *argv;
	pid_t pid;		/* 0 without a command, and once it has ended */
	int status;		/* then as from waitpid() */
	struct rusage usage;	/* and with the children that it waited for */
	u64 started, ended;	/* on the monotonic clock */
	int socket;		/* to the child, until it has started */
	pid_t witness;
	int witness_socket;
	int signal_fd;		/* readable when pl_workload_take_signals() has work */
	bool is_interrupted;	/* a signal has asked us to end */
	sigset_t old_mask;
};

/*
 * Blocks the signals that would end us, so call this before any thread is started. If
 * @argv is not empty, forks a child that waits to run it. Should we die first, the child just
 * ends. With @stdout_is_taken, its output goes to standard error.
 */
int pl_workload_prepare(struct pl_workload *workload, const char *const *argv,
			char *const *environment, bool stdout_is_taken, struct pl_diag *diag);
/* Lets the child run. If the command cannot start, ->status is the one that a shell would give. */
int pl_workload_start(struct pl_workload *workload, struct pl_diag *diag);

/* Notices the command's end, and passes on the signals that were sent to us alone. */
void pl_workload_take_signals(struct pl_workload *workload);
/* Waits for the command to end, or makes it end if it never started. */
void pl_workload_finish(struct pl_workload *workload);
/* Call this after that. Ctrl-C and the like then end us again, even one that has come since. */
void pl_workload_free(struct pl_workload *workload);

#endif
