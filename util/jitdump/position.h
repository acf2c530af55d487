/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From a byte of a JIT function to its place in the program's text. A function's tables are
 * parsed at the first lookup and then kept with its dump, so the order of lookups does not matter.
 */
#ifndef PL_JITDUMP_POSITION_H
#define PL_JITDUMP_POSITION_H

#include "util/jitdump/source.h"

/* The strings are raw, and live as long as the function's source does. */
struct pl_jit_position {
	const char *function;	/* an inlined function; NULL for the one that was compiled */
	const char *file;	/* NULL if unknown */
	u32 line, column;	/* from 1; 0 if unknown */
};

enum {
	/* Where no inline record says what was inlined, infer it from V8's line tables. */
	PL_JIT_INFER_INLINED = 1,
};

/*
 * Gives the innermost inlined function at @offset first, then each caller at its call, and last
 * the function that was compiled. Returns the number of positions, which is at most @max and is 0
 * if nothing is known, or an error. Any thread may call it, with a @reader of its own.
 */
int pl_jit_positions(struct pl_jit_reader *reader, const struct pl_function *function, u64 offset,
		     unsigned int flags, struct pl_jit_position *positions, size_t max,
		     struct pl_diag *diag);

/* The first line that the compiled function itself has code for. Returns 1, 0 or an error. */
int pl_jit_first_position(struct pl_jit_reader *reader, const struct pl_function *function,
			  struct pl_jit_position *position, struct pl_diag *diag);

#endif
