/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Hash tables that only grow. Entries are numbered in the order they came,
 * so walking a table is deterministic. Adding moves them.
 */
#ifndef PL_BASE_TABLE_H
#define PL_BASE_TABLE_H

#include "util/base/buffer.h"
#include "util/base/vec.h"

struct pl_index {
	struct pl_slot {
		u32 hash;
		u32 number;	/* of the entry, plus one; 0 is free */
	} *slots;
	size_t mask;
	u64 seed;	/* differs in each run, so that no input can be made to collide */
};

/* A seed that differs in each run, but not within one. */
u64 pl_hash_seed(void);

/* Keeps the index at most half full with one more than @nr entries. Sets ->seed at first. */
int pl_index_reserve(struct pl_index *index, size_t nr);

/* The next slot from *@at that is free or has @hash. */
static inline struct pl_slot *pl_index_probe(const struct pl_index *index, u32 hash, size_t *at)
{
	struct pl_slot *slot;

	do {
		slot = &index->slots[(*at)++ & index->mask];
	} while (slot->number && slot->hash != hash);
	return slot;
}

/* Only a hint: a probe for @hash will follow soon. */
static __always_inline void pl_index_prefetch(const struct pl_index *index, u32 hash)
{
	if (index->slots)
		__builtin_prefetch(&index->slots[hash & index->mask]);
}

/* Fixed-size entries that begin with their key. A key must have no padding. */
struct pl_table {
	u32 key_size, entry_size;
	struct pl_buffer entries;
	size_t nr;
	struct pl_index index;
};

#define PL_TABLE(type, key) \
	((struct pl_table){ .key_size = sizeof(((type *)NULL)->key), .entry_size = sizeof(type) })

void *pl_table_find(const struct pl_table *table, const void *key);
/* The entry for @key, or a new one that is zero beyond its key; NULL without memory. */
void *pl_table_add(struct pl_table *table, const void *key);
/* Only a hint: @key will soon be looked up. */
void pl_table_prefetch(const struct pl_table *table, const void *key);
void pl_table_free(struct pl_table *table);

static inline void *pl_table_at(const struct pl_table *table, size_t number)
{
	return table->entries.data + number * table->entry_size;
}

static inline size_t pl_table_number(const struct pl_table *table, const void *entry)
{
	return ((const u8 *)entry - table->entries.data) / table->entry_size;
}

#define pl_table_for_each(type, entry, table)					\
	for (type *entry = (void *)(table)->entries.data;			\
	     entry && entry < (type *)pl_table_at(table, (table)->nr); entry++)

/* Distinct byte strings, each stored once, 8-byte aligned and followed by a NUL. */
struct pl_pool {
	PL_VEC(struct pl_bytes) items;
	PL_VEC(u8 *) blocks;
	u8 *room;
	size_t room_size;
	struct pl_index index;
};

/* Returns the string's number or -ENOMEM. Its bytes never move. */
long pl_pool_add(struct pl_pool *pool, const void *data, size_t size);
/* The pool's copy of @text, which ends at @size or at a NUL; NULL without memory. */
const char *pl_pool_string(struct pl_pool *pool, const void *text, size_t size);
void pl_pool_free(struct pl_pool *pool);

#endif
