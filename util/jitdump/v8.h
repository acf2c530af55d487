/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which functions V8 inlined, inferred from its line tables.
 *
 * V8 writes no inline records. The table of an optimised function holds the lines and columns of
 * all that was inlined into it, but often under the wrong file: node 20 gives every row the file
 * of the outer function, and node 26 that of the row before. The table of a function's baseline
 * code holds its own positions and no others. So a position that the outer function's baseline
 * table lacks was inlined, and the function whose own table has it is where it came from.
 */
#ifndef PL_JITDUMP_V8_H
#define PL_JITDUMP_V8_H

#include "util/jitdump/v8-index.h"

/*
 * Goes through the settled @lines of function @name, if V8 optimised it. There must be some. A row
 * that belongs to another function gets that one's file, and its name in ->inlined. If it is not
 * certain which other that is, the row loses its line. Any thread may call this.
 */
int pl_v8_find_inlined(struct pl_v8_index *index, const char *name, struct pl_jit_lines *lines,
		       struct pl_diag *diag);

#endif
