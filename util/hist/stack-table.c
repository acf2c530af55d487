// SPDX-License-Identifier: GPL-2.0-only
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>

#include "util/base/hash.h"
#include "util/base/table.h"
#include "util/base/workers.h"
#include "util/hist/stack-table.h"

#define KEY_OFFSET	offsetof(struct pl_stack, event)
#define LOOK_AHEAD	6
#define MAX_SHARDS	64
#define MANY_STACKS	65536

/* Stacks lie in blocks that never move. A slot's number holds the block, and the word in it. */
#define WORD_BITS	18
#define MIN_BLOCK_SIZE	((size_t)16 * 1024)
#define MAX_BLOCK_SIZE	(sizeof(u64) << WORD_BITS)
#define MAX_BLOCKS	(UINT32_MAX >> WORD_BITS)

struct shard {
	pthread_mutex_t lock;
	struct pl_index index;
	size_t nr;
	PL_VEC(struct pl_bytes) blocks;		/* with the size that is in use */
	size_t capacity;			/* of the last block */
} __attribute__((__aligned__(PL_CACHE_LINE)));

struct pl_stack_table {
	size_t nr_values, nr_shards;
	u64 seed;
	struct shard shards[MAX_SHARDS];
};

struct queued {
	u32 hash;
	u32 word;	/* where the stack starts in the batch */
};

struct pl_stack_batch {
	struct pl_stack_table *table;
	struct pl_buffer stacks;
	PL_VEC(struct queued) queues[MAX_SHARDS];
};

struct pl_stack_table *pl_stack_table_new(size_t nr_values)
{
	struct pl_stack_table *table = aligned_alloc(PL_CACHE_LINE, sizeof(*table));

	if (!table)
		return NULL;
	memset(table, 0, sizeof(*table));
	table->nr_values = nr_values;
	table->nr_shards = min(2 * pl_nr_workers(), MAX_SHARDS);
	table->seed = pl_hash_seed();
	for (size_t i = 0; i < table->nr_shards; i++)
		pthread_mutex_init(&table->shards[i].lock, NULL);
	return table;
}

void pl_stack_table_free(struct pl_stack_table *table)
{
	for (size_t i = 0; table && i < table->nr_shards; i++) {
		pl_vec_for_each(block, &table->shards[i].blocks)
			free((void *)block->data);
		pl_vec_free(&table->shards[i].blocks);
		free(table->shards[i].index.slots);
	}
	free(table);
}

struct pl_stack_batch *pl_stack_batch_new(struct pl_stack_table *table)
{
	struct pl_stack_batch *batch = calloc(1, sizeof(*batch));

	if (batch)
		batch->table = table;
	return batch;
}

void pl_stack_batch_free(struct pl_stack_batch *batch)
{
	if (!batch)
		return;
	for (size_t i = 0; i < MAX_SHARDS; i++)
		pl_vec_free(&batch->queues[i]);
	pl_buffer_free(&batch->stacks);
	free(batch);
}

struct pl_stack *pl_stack_batch_start(struct pl_stack_batch *batch, u32 depth)
{
	size_t size = pl_stack_size(depth, batch->table->nr_values);
	struct pl_stack *stack = (struct pl_stack *)pl_buffer_room(&batch->stacks, size);

	if (!stack)
		return NULL;
	/* Padding may follow the chain, and it is hashed and compared with the rest. */
	((u32 *)((u8 *)stack + pl_stack_size(depth, 0)))[-1] = 0;
	stack->depth = depth;
	return stack;
}

int pl_stack_batch_keep(struct pl_stack_batch *batch, const struct pl_stack *stack)
{
	const struct pl_stack_table *table = batch->table;
	size_t size = pl_stack_size(stack->depth, table->nr_values);
	u64 hash = table->seed, factor = table->seed | 1;
	struct queued queued = { .word = batch->stacks.size / sizeof(u64) };

	/* Unlike in pl_hash(), no multiplication here waits for the one before it. */
	for (size_t at = KEY_OFFSET; at < size; at += sizeof(u64))
		hash = (hash << 23 | hash >> 41) +
		       pl_load64((const u8 *)stack + at, false) * factor;
	hash = pl_hash_word(hash, hash >> 32);
	queued.hash = hash >> 32;
	batch->stacks.size += size;
	return pl_vec_push(&batch->queues[(u32)hash * (u64)table->nr_shards >> 32], queued);
}

static struct pl_stack *stack_in_slot(const struct shard *shard, struct pl_slot slot)
{
	u32 place = slot.number - 1, word = place & (BIT_ULL(WORD_BITS) - 1);

	return (struct pl_stack *)(shard->blocks.at[place >> WORD_BITS].data + word * sizeof(u64));
}

static int add_block(struct shard *shard, size_t least)
{
	size_t size = min(max(2 * shard->capacity, MIN_BLOCK_SIZE), MAX_BLOCK_SIZE);
	u8 *data;

	if (shard->blocks.nr == MAX_BLOCKS || pl_vec_reserve(&shard->blocks, shard->blocks.nr + 1))
		return -ENOMEM;
	size = max(size, least);
	data = size == MAX_BLOCK_SIZE ? aligned_alloc(size, size) : malloc(size);
	if (!data)
		return -ENOMEM;
	/* Every view reads the stacks in no order, and on small pages it would miss the TLB. */
	if (size == MAX_BLOCK_SIZE)
		madvise(data, size, MADV_HUGEPAGE);
	shard->blocks.at[shard->blocks.nr++] = (struct pl_bytes){ .data = data };
	shard->capacity = size;
	return 0;
}

static int store(struct shard *shard, struct pl_slot *slot, const struct pl_stack *stack,
		 size_t size)
{
	struct pl_bytes *block;

	if (!shard->blocks.nr || pl_vec_last(&shard->blocks)->size + size > shard->capacity) {
		if (add_block(shard, size))
			return -ENOMEM;
	}
	block = pl_vec_last(&shard->blocks);
	slot->number = ((shard->blocks.nr - 1) << WORD_BITS | block->size / sizeof(u64)) + 1;
	memcpy((u8 *)block->data + block->size, stack, size);
	block->size += size;
	shard->nr++;
	return 0;
}

static int add_stack(struct shard *shard, u32 hash, const struct pl_stack *stack, size_t size)
{
	struct pl_slot *slot;
	size_t at = hash;

	if (pl_index_reserve(&shard->index, shard->nr))
		return -ENOMEM;
	while ((slot = pl_index_probe(&shard->index, hash, &at))->number) {
		struct pl_stack *sum = stack_in_slot(shard, *slot);

		if (sum->depth != stack->depth ||
		    memcmp(&sum->event, &stack->event, size - KEY_OFFSET))
			continue;
		pl_weight_add(&sum->weight, stack->weight);
		if (stack->order < sum->order) {
			sum->order = stack->order;
			sum->thread_name = stack->thread_name;
		}
		return 0;
	}
	slot->hash = hash;
	return store(shard, slot, stack, size);
}

/* It must be inlined, because gcc drops a call to a function that only prefetches. */
static __always_inline void fetch_ahead(const struct shard *shard, const struct queued *soon)
{
	const struct pl_index *index = &shard->index;
	struct pl_slot slot = index->slots[soon->hash & index->mask];

	__builtin_prefetch(&index->slots[soon[LOOK_AHEAD].hash & index->mask]);
	if (slot.number && slot.hash == soon->hash)
		pl_stack_prefetch(stack_in_slot(shard, slot));
}

static int flush_queue(struct pl_stack_batch *batch, size_t index, u32 number)
{
	const struct queued *queue = batch->queues[index].at;
	struct shard *shard = &batch->table->shards[index];
	size_t nr = batch->queues[index].nr;
	int err = 0;

	for (size_t i = 0; !err && i < nr; i++) {
		struct pl_stack *stack =
			(struct pl_stack *)(batch->stacks.data + queue[i].word * sizeof(u64));

		if (i + 2 * LOOK_AHEAD < nr && shard->nr)
			fetch_ahead(shard, &queue[i + LOOK_AHEAD]);
		stack->order = (u64)number << 32 | queue[i].word;
		err = add_stack(shard, queue[i].hash, stack,
				pl_stack_size(stack->depth, batch->table->nr_values));
	}
	batch->queues[index].nr = 0;
	return err;
}

int pl_stack_batch_flush(struct pl_stack_batch *batch, u32 number)
{
	struct pl_stack_table *table = batch->table;
	int err = 0;

	/* In the first round, a shard that another worker holds is passed over. */
	for (size_t turn = 0; !err && turn < 2 * table->nr_shards; turn++) {
		size_t index = (number + turn) % table->nr_shards;
		pthread_mutex_t *lock = &table->shards[index].lock;

		if (!batch->queues[index].nr)
			continue;
		if (turn >= table->nr_shards)
			pthread_mutex_lock(lock);
		else if (pthread_mutex_trylock(lock))
			continue;
		err = flush_queue(batch, index, number);
		pthread_mutex_unlock(lock);
	}
	batch->stacks.size = 0;
	return err;
}

static size_t list_block(const struct pl_bytes *block, size_t nr_values, struct pl_keyed *list)
{
	size_t nr = 0;

	for (size_t at = 0; at < block->size; nr++) {
		const struct pl_stack *stack = (const struct pl_stack *)(block->data + at);

		list[nr] = (struct pl_keyed){ .key = stack->order, .value = (uintptr_t)stack };
		at += pl_stack_size(stack->depth, nr_values);
		__builtin_prefetch(block->data + at + 16 * PL_CACHE_LINE);
	}
	return nr;
}

int pl_stack_table_list(struct pl_stack_table *table, struct pl_stacks *stacks)
{
	struct pl_keyed *list __autofree = NULL;
	size_t nr = 0;

	for (size_t i = 0; i < table->nr_shards; i++) {
		nr += table->shards[i].nr;
		free(table->shards[i].index.slots);
		table->shards[i].index = (struct pl_index){};
	}
	list = nr < UINT32_MAX ? calloc(nr + 1, sizeof(*list)) : NULL;
	if (!list || pl_vec_reserve(stacks, nr))
		return -ENOMEM;
	nr = 0;
	for (size_t i = 0; i < table->nr_shards; i++) {
		pl_vec_for_each(block, &table->shards[i].blocks)
			nr += list_block(block, table->nr_values, list + nr);
	}
	if (pl_sort_keyed(list, nr))
		return -ENOMEM;
	for (stacks->nr = 0; stacks->nr < nr; stacks->nr++)
		stacks->at[stacks->nr] = (const struct pl_stack *)(uintptr_t)list[stacks->nr].value;
	free(list);
	list = NULL;
#ifdef __GLIBC__
	/* The index and the list leave holes in each thread's heap, which no later step fits. */
	if (nr >= MANY_STACKS)
		malloc_trim(0);
#endif
	return 0;
}
