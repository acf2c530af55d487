/* SPDX-License-Identifier: GPL-2.0-only */
/* A dump's records as they were written, each with the load that it belongs to. */
#ifndef PL_JITDUMP_WALK_H
#define PL_JITDUMP_WALK_H

#include "util/jitdump/inlines.h"

/* Must not move once it is open. */
struct pl_jit_walk {
	struct pl_jitdump dump;		/* its findings include those of the tables */

	/* The rest describes the current record. */
	struct pl_jit_record record;
	struct pl_bytes body;
	/*
	 * The load itself, the one that a move moves, or the next one after a table, to which perf
	 * gives that table. Its name is NULL if there is no such load.
	 */
	struct pl_jit_code code;
	const char *name;		/* of the function at the record's own address, or NULL */
	struct pl_jit_lines lines;	/* a debug record's, not settled */
	struct pl_jit_inlines inlines;	/* an inline record's, not settled */
	struct pl_jit_walk_state *state;
};

#define PL_SCOPED_JIT_WALK(name) struct pl_jit_walk name __cleanup(pl_jit_walk_close) = {}

int pl_jit_walk_open(struct pl_jit_walk *walk, const char *path, struct pl_diag *diag);
/* Returns 1 with a record, 0 at the end, or an error. */
int pl_jit_walk_next(struct pl_jit_walk *walk, struct pl_diag *diag);
void pl_jit_walk_close(struct pl_jit_walk *walk);

#endif
