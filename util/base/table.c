// SPDX-License-Identifier: GPL-2.0-only
#include <sys/auxv.h>

#include "util/base/hash.h"
#include "util/base/table.h"

#define AT_RANDOM_SIZE	16
#define POOL_BLOCK_MIN	256
#define POOL_BLOCK_MAX	(1 << 20)

u64 pl_hash_seed(void)
{
	uintptr_t bytes = getauxval(AT_RANDOM);

	return pl_hash((const void *)bytes, AT_RANDOM_SIZE, 0);
}

int pl_index_reserve(struct pl_index *index, size_t nr)
{
	size_t mask = 2 * index->mask | 15;
	struct pl_slot *slots;

	if (2 * nr < index->mask)
		return 0;
	slots = nr < INT32_MAX ? calloc(mask + 1, sizeof(*slots)) : NULL;
	if (!slots)
		return -ENOMEM;
	for (size_t i = 0; index->slots && i <= index->mask; i++) {
		size_t at = index->slots[i].hash & mask;

		if (!index->slots[i].number)
			continue;
		while (slots[at].number)
			at = (at + 1) & mask;
		slots[at] = index->slots[i];
	}
	if (!index->slots)
		index->seed = pl_hash_seed();
	free(index->slots);
	index->slots = slots;
	index->mask = mask;
	return 0;
}

static struct pl_slot *table_slot(const struct pl_table *table, const void *key, u32 hash)
{
	size_t at = hash;

	for (;;) {
		struct pl_slot *slot = pl_index_probe(&table->index, hash, &at);

		if (!slot->number ||
		    !memcmp(pl_table_at(table, slot->number - 1), key, table->key_size))
			return slot;
	}
}

void *pl_table_find(const struct pl_table *table, const void *key)
{
	const struct pl_slot *slot;

	if (!table->nr)
		return NULL;
	slot = table_slot(table, key, pl_hash(key, table->key_size, table->index.seed));
	return slot->number ? pl_table_at(table, slot->number - 1) : NULL;
}

void *pl_table_add(struct pl_table *table, const void *key)
{
	struct pl_slot *slot;
	u8 *entry;
	u32 hash;

	if (pl_index_reserve(&table->index, table->nr))
		return NULL;
	hash = pl_hash(key, table->key_size, table->index.seed);
	slot = table_slot(table, key, hash);
	if (slot->number)
		return pl_table_at(table, slot->number - 1);

	entry = pl_buffer_extend(&table->entries, table->entry_size);
	if (!entry)
		return NULL;
	memcpy(entry, key, table->key_size);
	memset(entry + table->key_size, 0, table->entry_size - table->key_size);
	*slot = (struct pl_slot){ hash, ++table->nr };
	return entry;
}

void pl_table_prefetch(const struct pl_table *table, const void *key)
{
	pl_index_prefetch(&table->index, pl_hash(key, table->key_size, table->index.seed));
}

void pl_table_free(struct pl_table *table)
{
	pl_buffer_free(&table->entries);
	free(table->index.slots);
	table->index = (struct pl_index){};
	table->nr = 0;
}

static u8 *pool_allocate(struct pl_pool *pool, size_t size)
{
	size = roundup(size, 8);
	if (size > pool->room_size) {
		size_t usual = min(POOL_BLOCK_MIN + 32 * pool->items.nr, POOL_BLOCK_MAX);
		u8 *block = malloc(max(size, usual));

		if (!block || pl_vec_push(&pool->blocks, block)) {
			free(block);
			return NULL;
		}
		pool->room = block;
		pool->room_size = max(size, usual);
	}
	pool->room += size;
	pool->room_size -= size;
	return pool->room - size;
}

long pl_pool_add(struct pl_pool *pool, const void *data, size_t size)
{
	struct pl_slot *slot;
	size_t at;
	u32 hash;
	u8 *copy;

	if (pl_index_reserve(&pool->index, pool->items.nr))
		return -ENOMEM;
	hash = pl_hash(data, size, pool->index.seed);
	at = hash;
	while ((slot = pl_index_probe(&pool->index, hash, &at))->number) {
		const struct pl_bytes *item = &pool->items.at[slot->number - 1];

		if (item->size == size && (!size || !memcmp(item->data, data, size)))
			return slot->number - 1;
	}

	copy = pool_allocate(pool, size + 1);
	if (!copy || pl_vec_push(&pool->items, (struct pl_bytes){ copy, size }))
		return -ENOMEM;
	if (size)
		memcpy(copy, data, size);
	copy[size] = 0;
	*slot = (struct pl_slot){ hash, pool->items.nr };
	return slot->number - 1;
}

const char *pl_pool_string(struct pl_pool *pool, const void *text, size_t size)
{
	long number = pl_pool_add(pool, text, size ? strnlen(text, size) : 0);

	return number < 0 ? NULL : (const char *)pool->items.at[number].data;
}

void pl_pool_free(struct pl_pool *pool)
{
	pl_vec_for_each(block, &pool->blocks)
		free(*block);
	free(pool->blocks.at);
	free(pool->items.at);
	free(pool->index.slots);
	*pool = (struct pl_pool){};
}
