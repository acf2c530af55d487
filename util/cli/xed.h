/* SPDX-License-Identifier: GPL-2.0-only */
/* Standard output through Intel's xed, which disassembles the bytes that follow each "insn:". */
#ifndef PL_CLI_XED_H
#define PL_CLI_XED_H

#include <sys/types.h>

#include "util/base/diag.h"

struct pl_xed {
	pid_t pid;	/* 0 if it does not run */
	int output;	/* what standard output was */
};

int pl_xed_start(struct pl_xed *xed, struct pl_diag *diag);
/* Close any copy of standard output first. Waits for xed, and returns its failure or else @err. */
int pl_xed_stop(struct pl_xed *xed, int err, struct pl_diag *diag);

#endif
