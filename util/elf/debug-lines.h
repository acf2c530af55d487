/* SPDX-License-Identifier: GPL-2.0-only */
/* A pack's lines in DWARF 4: one unit over all its text, a sequence for each run of lines. */
#ifndef PL_ELF_DEBUG_LINES_H
#define PL_ELF_DEBUG_LINES_H

#include "util/jitdump/lines.h"

struct pl_debug_lines {
	struct pl_buffer info, abbrev, aranges, line;
	/* private */
	size_t address_size;
	struct pl_pool files;
	struct pl_buffer program;
	PL_VEC(size_t) addresses;	/* in the program, counted from the text's start for now */
};

void pl_debug_lines_init(struct pl_debug_lines *debug, bool is_64bit, bool swap);
/* The settled table of a function of @size bytes at @offset in the text. */
int pl_debug_lines_add(struct pl_debug_lines *debug, const struct pl_jit_lines *lines, u64 offset,
		       u64 size);
/* Fills the four sections, or leaves them empty if there are no lines. */
int pl_debug_lines_finish(struct pl_debug_lines *debug, u64 text_addr, u64 text_size);
void pl_debug_lines_free(struct pl_debug_lines *debug);

#endif
