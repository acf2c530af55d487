/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Source lines and inlined functions from DWARF 2 to 5.
 *
 * Debug information can be a hundred times as large as the code, and a profile touches little of
 * it. This reader therefore reads only the units that are hit, and of those only the functions.
 * Any thread may make a lookup.
 */
#ifndef PL_SYMBOL_DWARF_SOURCE_H
#define PL_SYMBOL_DWARF_SOURCE_H

#include "util/symbol/dso.h"
#include "util/symbol/layout.h"

struct pl_source;

/* The strings and the layout must outlive the reader. The images need not. */
struct pl_source_options {
	const struct pl_image *image;
	const struct pl_image *shared;	/* the file that dwz moved DWARF to; or NULL */
	const struct pl_layout *code;
	const char *root, *program;	/* for finding split DWARF; see split.h */
	bool demangle;
};

/* Returns NULL without memory. */
struct pl_source *pl_source_new(const struct pl_source_options *options);
void pl_source_free(struct pl_source *source);

/* As pl_dso_source() or pl_dso_functions(); @max is at least 1. */
int pl_source_find(struct pl_source *source, u64 address, bool with_lines,
		   struct pl_source_frame *frames, size_t max);
/* As pl_dso_line(). */
int pl_source_find_line(struct pl_source *source, u64 address, struct pl_source_frame *frame);

/* What kept a lookup from its answer, as a clause with a cure; or NULL. */
const char *pl_source_problem(const struct pl_source *source);

#endif
