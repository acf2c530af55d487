/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the stack dumps of samples into plain call chains, while the recording runs. */
#ifndef PL_RECORD_CHAINS_H
#define PL_RECORD_CHAINS_H

#include "util/data/recording.h"
#include "util/record/join.h"

struct pl_chain_maker;

struct pl_chain_counts {
	u64 stacks;
	u64 joined;		/* made whole from an earlier stack of their thread */
	u64 too_deep;		/* truncated, since they are deeper than the dump */
	u64 no_rule;		/* truncated at code that has no unwind table or frame pointer */
};

/* Only the header and the path of @rec are used. Returns NULL without memory. */
struct pl_chain_maker *pl_chain_maker_new(const struct pl_recording *rec);
void pl_chain_maker_free(struct pl_chain_maker *maker);

/* For each batch: note its other records, advance, and then unwind its samples in order. */
int pl_chain_maker_note(struct pl_chain_maker *maker, const struct pl_record *record);
int pl_chain_maker_advance(struct pl_chain_maker *maker, u64 first_time, struct pl_diag *diag);

/*
 * Adds the user's frames to the call chain of @sample, which @event's attr describes. The chain is
 * valid until the next call. Returns 0 or -ENOMEM.
 */
int pl_chain_maker_unwind(struct pl_chain_maker *maker, const struct pl_event *event,
			  struct pl_sample *sample, bool is_in_user_mode);
/* One for each frame at the end of that chain that was taken from an earlier stack. */
const struct pl_claims *pl_chain_maker_claims(const struct pl_chain_maker *maker);
/* Asks, once and later, whether a join still holds. If not, it now counts as truncated. */
bool pl_chain_maker_upholds(struct pl_chain_maker *maker, const u32 *claims, size_t nr);
/* In its turn among the samples. */
void pl_chain_maker_end_thread(struct pl_chain_maker *maker, s32 tid);

const struct pl_chain_counts *pl_chain_maker_counts(const struct pl_chain_maker *maker);

#endif
