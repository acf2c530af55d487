/* SPDX-License-Identifier: GPL-2.0-only */
/* Names for the addresses in instructions, as the other commands give them. */
#ifndef PL_OUTPUT_ANNOTATE_TARGETS_H
#define PL_OUTPUT_ANNOTATE_TARGETS_H

#include "util/output/annotate/code.h"

/* An address in an instruction. */
struct pl_target {
	u64 address;		/* 0 if the instruction has none */
	/* NULL if it has no name; empty for a place past the start of the function itself. */
	const char *name;
	u64 offset;		/* from the start of what has that name */
};

struct pl_targets {
	const struct pl_code *code;
	struct pl_namer *namer;
	/* For JIT code: who ran it, and the times [from, until) in which it had its place. */
	const struct pl_process *process;
	u64 from, until;
};

struct pl_targets pl_targets_of(const struct pl_code *code, struct pl_namer *namer);

/* Appends objdump's @text, with our name for the address in it. The result is raw. */
int pl_put_instruction(struct pl_buffer *out, const struct pl_targets *targets, const char *text,
		       struct pl_target *target, struct pl_diag *diag);

#endif
