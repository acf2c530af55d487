/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Adds up equal stacks. Looking one up misses the CPU's caches twice, so they
 * come in batches, and each is fetched while those before it are compared.
 * Private to this folder.
 */
#ifndef PL_HIST_STACKS_H
#define PL_HIST_STACKS_H

#include "util/hist/profile.h"
#include "util/profile/resolver.h"

struct pl_stack_batch {
	u64 seed;	/* that of the sums' index; the rest starts as zeroes */
	struct pl_buffer stacks;
	PL_VEC(struct pl_slot) slots;
};

struct pl_stack_sums {
	struct pl_buffer stacks;	/* in the order in which they came */
	size_t nr;
	struct pl_index index;
};

/* The chain is that of @links' ids; @head gives the rest, and the depth. */
int pl_stack_batch_add(struct pl_stack_batch *batch, const struct pl_stack *head,
		       const struct pl_link *links, u64 period);
void pl_stack_batch_free(struct pl_stack_batch *batch);

int pl_stack_sums_init(struct pl_stack_sums *sums);
/* Empties @batch. */
int pl_stack_sums_add(struct pl_stack_sums *sums, struct pl_stack_batch *batch);
/* Moves the stacks into @profile, and lists them as its entries. */
int pl_stack_sums_finish(struct pl_stack_sums *sums, struct pl_profile *profile);
void pl_stack_sums_free(struct pl_stack_sums *sums);

#endif
