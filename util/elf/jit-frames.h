/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding a JIT function's frame descriptions in its dump, whichever way the runtime wrote them. */
#ifndef PL_ELF_JIT_FRAMES_H
#define PL_ELF_JIT_FRAMES_H

#include "util/elf/eh-frame.h"
#include "util/jitdump/source.h"

/* Each thread needs its own. All zeroes is a fresh one. */
struct pl_jit_frames {
	struct pl_jit_reader reader;	/* holds the name of the last function */
	struct pl_table batches;	/* the tables that many functions share, each read once */
};

/*
 * Adds the descriptions of @function to @table, as those of code at @offset in the text. Returns 0,
 * 1 if some of them made no sense and were left out, or an error.
 */
int pl_jit_frames_copy(struct pl_jit_frames *frames, const struct pl_function *function,
		       bool is_64bit, struct pl_eh_frame *table, u64 offset, struct pl_diag *diag);
void pl_jit_frames_free(struct pl_jit_frames *frames);

#endif
