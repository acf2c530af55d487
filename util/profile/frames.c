// SPDX-License-Identifier: GPL-2.0-only
/* Keeps one copy of each frame, and of all that frames point to. */
#include <pthread.h>

#include "util/base/hash.h"
#include "util/base/text.h"
#include "util/profile/internal.h"

#define FRAME_KEY_SIZE		offsetof(struct pl_frame, symbol)
#define FIRST_BLOCK_BITS	8
#define MAX_FRAMES		INT32_MAX

/* The lock is never held while a file is read, so different files load in parallel. */
struct pl_frame_store {
	pthread_mutex_t lock;
	/* Each block is twice the size of the one before. None moves, so reading needs no lock. */
	struct pl_frame *blocks[32];
	u32 nr;
	u64 seed;
	struct pl_index index;
	struct pl_pool strings, objects, symbols;
};

int pl_frames_init(struct pl_frames *frames, const struct pl_timeline *timeline,
		   struct pl_map_dsos *dsos)
{
	struct pl_frame_store *store = calloc(1, sizeof(*store));

	*frames = (struct pl_frames){ .timeline = timeline, .dsos = dsos, .store = store };
	if (!store)
		return -ENOMEM;
	pthread_mutex_init(&store->lock, NULL);
	store->seed = pl_hash_seed();
	return pl_index_reserve(&store->index, 0);
}

void pl_frames_free(struct pl_frames *frames)
{
	struct pl_frame_store *store = frames->store;

	if (!store)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(store->blocks); i++)
		free(store->blocks[i]);
	free(store->index.slots);
	pl_pool_free(&store->strings);
	pl_pool_free(&store->objects);
	pl_pool_free(&store->symbols);
	free(store);
	frames->store = NULL;
}

static const void *intern(struct pl_frame_store *store, struct pl_pool *pool, const void *data,
			  size_t size)
{
	const void *copy;
	long number;

	pthread_mutex_lock(&store->lock);
	number = pl_pool_add(pool, data, size);
	copy = number < 0 ? NULL : pool->items.at[number].data;
	pthread_mutex_unlock(&store->lock);
	return copy;
}

const char *pl_frames_string(struct pl_frames *frames, const char *text)
{
	return intern(frames->store, &frames->store->strings, text, strlen(text));
}

const char *pl_frames_take_string(struct pl_frames *frames, struct pl_buffer *buffer)
{
	const char *text = pl_buffer_string(buffer);

	buffer->size = 0;
	return buffer->failed ? NULL : pl_frames_string(frames, text);
}

const struct pl_object *pl_frames_object(struct pl_frames *frames, const struct pl_object *object)
{
	return intern(frames->store, &frames->store->objects, object, sizeof(*object));
}

const struct pl_frame_symbol *pl_frames_symbol(struct pl_frames *frames,
					       const struct pl_frame_symbol *symbol)
{
	return intern(frames->store, &frames->store->symbols, symbol, sizeof(*symbol));
}

const void *pl_frames_keep(struct pl_frames *frames, const void *data, size_t size)
{
	return intern(frames->store, &frames->store->objects, data, size);
}

/* The block that holds frame @id has 2 to this power of frames. */
static unsigned int block_bits(u32 id)
{
	return 63 - __builtin_clzll(id + BIT_ULL(FIRST_BLOCK_BITS));
}

static struct pl_frame *frame_at(const struct pl_frame_store *store, u32 id)
{
	unsigned int bits = block_bits(id);

	return &store->blocks[bits][id + BIT_ULL(FIRST_BLOCK_BITS) - BIT_ULL(bits)];
}

u32 pl_frames_count(const struct pl_frames *frames)
{
	return frames->store->nr;
}

const struct pl_frame *pl_frame_by_id(const struct pl_frames *frames, u32 id)
{
	return frame_at(frames->store, id);
}

/* The slot that holds @key's frame, or else the free one where it belongs. */
static struct pl_slot *find_slot(const struct pl_frame_store *store, const struct pl_frame *key,
				 u32 hash)
{
	struct pl_slot *slot;
	size_t at = hash;

	do {
		slot = pl_index_probe(&store->index, hash, &at);
	} while (slot->number && memcmp(frame_at(store, slot->number - 1), key, FRAME_KEY_SIZE));
	return slot;
}

const struct pl_frame *pl_frames_find(struct pl_frames *frames, const struct pl_frame *key)
{
	struct pl_frame_store *store = frames->store;
	u32 hash = pl_hash(key, FRAME_KEY_SIZE, store->seed), number;

	pthread_mutex_lock(&store->lock);
	number = find_slot(store, key, hash)->number;
	pthread_mutex_unlock(&store->lock);
	return number ? frame_at(store, number - 1) : NULL;
}

static const struct pl_frame *add_frame(struct pl_frame_store *store, const struct pl_frame *frame,
					u32 hash)
{
	unsigned int bits = block_bits(store->nr);
	struct pl_frame *copy;
	struct pl_slot *slot;

	if (store->nr == MAX_FRAMES || pl_index_reserve(&store->index, store->nr))
		return NULL;
	slot = find_slot(store, frame, hash);
	/* Another thread may have been quicker, and then its frame is the one. */
	if (slot->number)
		return frame_at(store, slot->number - 1);
	if (!store->blocks[bits])
		store->blocks[bits] = reallocarray(NULL, BIT_ULL(bits), sizeof(*frame));
	if (!store->blocks[bits])
		return NULL;
	copy = frame_at(store, store->nr);
	*copy = *frame;
	copy->id = store->nr++;
	*slot = (struct pl_slot){ .hash = hash, .number = store->nr };
	return copy;
}

const struct pl_frame *pl_frames_add(struct pl_frames *frames, const struct pl_frame *frame)
{
	struct pl_frame_store *store = frames->store;
	u32 hash = pl_hash(frame, FRAME_KEY_SIZE, store->seed);

	pthread_mutex_lock(&store->lock);
	frame = add_frame(store, frame, hash);
	pthread_mutex_unlock(&store->lock);
	return frame;
}
