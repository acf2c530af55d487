/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A dump or a map in the form in which a recording carries it.
 *
 * Every function keeps its address, time and name, so the timeline comes out the same. Only the
 * sampled ones keep their code and tables, which are nearly all of a dump. The tables are stored
 * as they were understood: mended, and with the functions that V8 inlined already inferred. So
 * they need none of the other functions' tables from which that was done.
 */
#ifndef PL_JITDUMP_STORED_H
#define PL_JITDUMP_STORED_H

#include "util/base/compact.h"
#include "util/jitdump/source.h"

/* The layout of a whole source. A function's ->load is the offset of its contents. */
void pl_jit_code_source(struct pl_compact *codec, struct pl_jit_source *source, const char **path);
/*
 * The layout of a function's contents. A decoder stops once it has the @parts that are wanted.
 * This finishes the codec.
 */
int pl_jit_code_contents(struct pl_compact *codec, struct pl_jit_reader *reader,
			 const struct pl_function *function, unsigned int parts);
/* A decoder for those. */
struct pl_compact pl_jit_stored_contents(const struct pl_function *function);
/*
 * The layout of an unwind table. As in a dump, it lies ->unwinding bytes before a function's
 * contents, so that a batch of functions can share it. This finishes the codec.
 */
int pl_jit_code_eh_frame(struct pl_compact *codec, struct pl_jit_reader *reader);

static inline bool pl_jit_source_is_stored(const struct pl_jit_source *source)
{
	return source->stored.data;
}

/* As pl_jit_reader_read(), for a function of a restored dump. */
int pl_jit_read_stored(struct pl_jit_reader *reader, const struct pl_function *function,
		       unsigned int parts, struct pl_diag *diag);

#endif
