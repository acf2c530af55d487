/* SPDX-License-Identifier: GPL-2.0-only */
/* A function's machine code, in a file that objdump can read. */
#ifndef PL_OUTPUT_ANNOTATE_CODE_H
#define PL_OUTPUT_ANNOTATE_CODE_H

#include "util/elf/pack.h"
#include "util/profile/frames.h"

struct pl_code {
	const struct pl_frame *frame;	/* one in the function */
	u64 address, size;		/* where JIT code ran, or native code was linked */
	struct pl_elf_target target;
	bool is_jit, is_from_kcore;
	char *path;
	struct pl_file copy;		/* what ->path names, for code that is in no linked file */
};

#define PL_SCOPED_CODE(name) struct pl_code name __cleanup(pl_code_close) = {}

/*
 * Appends why the function at @frame has no code to show, and the cure; else nothing. The source
 * frames of --lang are shown without code, and so have no obstacle.
 */
int pl_code_put_obstacle(struct pl_buffer *out, const struct pl_frame *frame);

/* For a function without an obstacle. One from a dump is then the last that @reader has read. */
int pl_code_open(struct pl_code *code, const struct pl_frame *frame, const struct pl_header *header,
		 struct pl_jit_reader *reader, struct pl_diag *diag);
void pl_code_close(struct pl_code *code);

#endif
