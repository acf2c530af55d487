/* SPDX-License-Identifier: GPL-2.0-only */
/* A dump's records as they were written, each with the load that it belongs to. */
#ifndef PL_JITDUMP_TOUR_H
#define PL_JITDUMP_TOUR_H

#include "util/jitdump/lines.h"

/* A load, as later moves have left it. */
struct pl_jit_placed {
	u64 code_index;
	u64 addr, size;
	u64 name_offset, name_size;
};

/* Must not move once it is open. */
struct pl_jit_tour {
	struct pl_jitdump dump;		/* its findings include those of the line tables */

	/* Of the current record. */
	struct pl_jit_record record;
	struct pl_bytes body;
	/* The load itself, the next one for tables, the moved one for a move; no name if none. */
	struct pl_jit_code code;
	struct pl_jit_lines lines;	/* a debug record's, not settled */

	/* private */
	struct pl_jitdump ahead;
	struct pl_jit_placed next_load;
	struct pl_table placed;
	struct pl_buffer name, next_name;
};

#define PL_SCOPED_JIT_TOUR(name) struct pl_jit_tour name __cleanup(pl_jit_tour_close) = {}

int pl_jit_tour_open(struct pl_jit_tour *tour, const char *path, struct pl_diag *diag);
/* 1 with a record, 0 at the end. */
int pl_jit_tour_next(struct pl_jit_tour *tour, struct pl_diag *diag);
void pl_jit_tour_close(struct pl_jit_tour *tour);

#endif
