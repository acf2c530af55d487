/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Adds up equal stacks, from all workers at once.
 *
 * The table is cut into shards by hash, and each shard has a lock. A worker gathers a batch of
 * stacks, and then adds them shard by shard. Looking a stack up misses the CPU's caches twice, so
 * each is fetched while those before it are compared.
 */
#ifndef PL_HIST_STACK_TABLE_H
#define PL_HIST_STACK_TABLE_H

#include "util/hist/stack.h"

struct pl_stack_table;
struct pl_stack_batch;

/* Each stack has @nr_values values. Both return NULL without memory. */
struct pl_stack_table *pl_stack_table_new(size_t nr_values);
struct pl_stack_batch *pl_stack_batch_new(struct pl_stack_table *table);
void pl_stack_table_free(struct pl_stack_table *table);
void pl_stack_batch_free(struct pl_stack_batch *batch);

/* Room for a stack of @depth frames, whose ->depth is set; or NULL. Fill all but its ->order. */
struct pl_stack *pl_stack_batch_start(struct pl_stack_batch *batch, u32 depth);
/* Keeps the stack that was started last. Returns 0 or -ENOMEM, as do the two below. */
int pl_stack_batch_keep(struct pl_stack_batch *batch, const struct pl_stack *stack);
/* Moves the batch's stacks to the table. @number is the batch's place in the recording. */
int pl_stack_batch_flush(struct pl_stack_batch *batch, u32 number);

/* Lists the stacks by their ->order. They live as long as the table, which then takes no more. */
int pl_stack_table_list(struct pl_stack_table *table, struct pl_stacks *stacks);

#endif
