/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Rounds of records on their way to the output. One that has joined stacks waits a while first,
 * since what the thread does next may show that a join was not certain. The stack is then cut
 * back to what its own dump held.
 */
#ifndef PL_RECORD_ROUNDS_H
#define PL_RECORD_ROUNDS_H

#include "util/record/chains.h"
#include "util/record/output.h"

struct pl_joined_sample {
	size_t offset;			/* of its record in the round */
	size_t first_claim, nr_claims;	/* one for each frame that was added */
};

struct pl_held_round {
	struct pl_buffer records;
	u64 nr_samples;
	u64 made;			/* on the monotonic clock */
	PL_VEC(struct pl_joined_sample) joins;
	struct pl_claims claims;
};

struct pl_held_rounds {
	PL_VEC(struct pl_held_round) list;	/* oldest first */
	u64 nr_samples_written;
};

/* Returns an empty round after the others, or NULL without memory. */
struct pl_held_round *pl_held_rounds_add(struct pl_held_rounds *rounds);
/* Notes that the record at @offset has a stack that was joined on @claims: 0 or -ENOMEM. */
int pl_held_round_note_join(struct pl_held_round *round, size_t offset,
			    const struct pl_claims *claims);
/* Writes those that have waited long enough, or with @all every one. */
int pl_held_rounds_write(struct pl_held_rounds *rounds, struct pl_chain_maker *chains,
			 struct pl_record_output *output, bool all, struct pl_diag *diag);
void pl_held_rounds_free(struct pl_held_rounds *rounds);

#endif
