/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs GNU's or LLVM's objdump, without a shell, and takes its output apart. */
#ifndef PL_OUTPUT_ANNOTATE_OBJDUMP_H
#define PL_OUTPUT_ANNOTATE_OBJDUMP_H

#include "util/output/annotate/annotate.h"
#include "util/output/annotate/code.h"

struct pl_instruction {
	u64 offset;		/* in the function */
	const char *text;	/* raw */
};

struct pl_disassembly {
	PL_VEC(struct pl_instruction) instructions;	/* by offset; at least one */
	struct pl_buffer output;			/* objdump's, which holds their texts */
};

#define PL_SCOPED_DISASSEMBLY(name) struct pl_disassembly name __cleanup(pl_disassembly_free) = {}

int pl_disassemble(struct pl_disassembly *disassembly, const struct pl_code *code,
		   const struct pl_annotate_options *options, bool demangle, struct pl_diag *diag);
void pl_disassembly_free(struct pl_disassembly *disassembly);

#endif
