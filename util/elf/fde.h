/* SPDX-License-Identifier: GPL-2.0-only */
/* The entries of .eh_frame and .debug_frame, in a file or from a jitdump. */
#ifndef PL_ELF_FDE_H
#define PL_ELF_FDE_H

#include "util/base/types.h"

struct pl_frame_table {
	struct pl_bytes bytes;
	u64 address;		/* of the bytes, for pointers that are relative to them */
	bool swap, is_64bit, is_debug_frame;
};

/* A frame description with its CIE, free of encodings, personality and LSDA. */
struct pl_fde {
	u64 offset;		/* in the table */
	u64 start, size;	/* of the code */
	u64 code_align;
	s64 data_align;
	u64 return_register;
	char marks[4];		/* the augmentation letters that carry no data, such as 'S' */
	struct pl_bytes initial_instructions, instructions;
};

/*
 * Reads the first description from *@offset on: 1, 0 at the end, or -EINVAL.
 * Either way *@offset moves past it, so that a caller may skip damage.
 */
int pl_fde_next(const struct pl_frame_table *table, u64 *offset, struct pl_fde *fde);

#endif
