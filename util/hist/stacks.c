// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/hash.h"
#include "util/hist/stacks.h"

#define LOOK_AHEAD 8

/*
 * An item in a buffer is a weight, its stack, and padding to a whole word. A slot's number is
 * the place of the item in words, plus one.
 */
static size_t stack_size(size_t depth)
{
	return offsetof(struct pl_stack, chain) + depth * sizeof(u32);
}

static size_t item_size(size_t depth)
{
	return sizeof(struct pl_weight) + roundup(stack_size(depth), sizeof(u64));
}

static struct pl_weight *item_of(const struct pl_buffer *buffer, struct pl_slot slot)
{
	return (struct pl_weight *)(buffer->data + (slot.number - 1) * sizeof(u64));
}

static struct pl_stack *stack_of(struct pl_weight *item)
{
	return (struct pl_stack *)(item + 1);
}

static struct pl_weight *add_item(struct pl_buffer *buffer, size_t depth, struct pl_slot *slot)
{
	size_t place = buffer->size / sizeof(u64);

	if (place >= UINT32_MAX)
		return NULL;
	slot->number = place + 1;
	return (struct pl_weight *)pl_buffer_extend(buffer, item_size(depth));
}

int pl_stack_batch_add(struct pl_stack_batch *batch, const struct pl_stack *head,
		       const struct pl_link *links, u64 period)
{
	u64 hash = pl_hash(head, stack_size(0), batch->seed);
	u64 factor = batch->seed | 1;
	struct pl_slot slot;
	struct pl_weight *item = add_item(&batch->stacks, head->depth, &slot);
	struct pl_stack *stack;

	if (!item)
		return -ENOMEM;
	*item = (struct pl_weight){ 1, period };
	stack = memcpy(stack_of(item), head, stack_size(0));
	/* No multiplication waits for the one before. */
	for (u32 i = 0, depth = head->depth; i < depth; i++) {
		u32 id = links[i].id;

		stack->chain[i] = id;
		hash = (hash << 7 | hash >> 57) + id * factor;
	}
	slot.hash = pl_hash_word(hash, hash >> 32) >> 32;
	return pl_vec_push(&batch->slots, slot);
}

void pl_stack_batch_free(struct pl_stack_batch *batch)
{
	pl_buffer_free(&batch->stacks);
	pl_vec_free(&batch->slots);
}

int pl_stack_sums_init(struct pl_stack_sums *sums)
{
	*sums = (struct pl_stack_sums){};
	return pl_index_reserve(&sums->index, 0);
}

static int add_stack(struct pl_stack_sums *sums, u32 hash, struct pl_weight *item)
{
	const struct pl_stack *stack = stack_of(item);
	struct pl_weight *sum;
	struct pl_slot *slot;
	size_t at = hash;

	if (pl_index_reserve(&sums->index, sums->nr))
		return -ENOMEM;
	while ((slot = pl_index_probe(&sums->index, hash, &at))->number) {
		sum = item_of(&sums->stacks, *slot);
		if (stack_of(sum)->depth == stack->depth &&
		    !memcmp(stack_of(sum), stack, stack_size(stack->depth))) {
			pl_weight_add(sum, *item);
			return 0;
		}
	}
	sum = add_item(&sums->stacks, stack->depth, slot);
	if (!sum)
		return -ENOMEM;
	memcpy(sum, item, sizeof(*item) + stack_size(stack->depth));
	slot->hash = hash;
	sums->nr++;
	return 0;
}

/* Inlined by force: gcc drops a call to a function that only prefetches. */
static inline __attribute__((__always_inline__))
void fetch_ahead(const struct pl_stack_sums *sums, const struct pl_slot *soon)
{
	const struct pl_index *index = &sums->index;
	struct pl_slot slot = index->slots[soon->hash & index->mask];

	__builtin_prefetch(&index->slots[soon[LOOK_AHEAD].hash & index->mask]);
	if (slot.number) {
		__builtin_prefetch(item_of(&sums->stacks, slot));
		__builtin_prefetch((const u8 *)item_of(&sums->stacks, slot) + 64);
		__builtin_prefetch((const u8 *)item_of(&sums->stacks, slot) + 128);
	}
}

int pl_stack_sums_add(struct pl_stack_sums *sums, struct pl_stack_batch *batch)
{
	const struct pl_slot *slots = batch->slots.at;
	int err = 0;

	for (size_t i = 0; !err && i < batch->slots.nr; i++) {
		if (i + 2 * LOOK_AHEAD < batch->slots.nr)
			fetch_ahead(sums, &slots[i + LOOK_AHEAD]);
		err = add_stack(sums, slots[i].hash, item_of(&batch->stacks, slots[i]));
	}
	batch->slots.nr = 0;
	batch->stacks.size = 0;
	return err;
}

int pl_stack_sums_finish(struct pl_stack_sums *sums, struct pl_profile *profile)
{
	if (pl_vec_reserve(&profile->entries, sums->nr))
		return -ENOMEM;
	profile->stacks = sums->stacks;
	sums->stacks = (struct pl_buffer){};
	for (size_t at = 0; at < profile->stacks.size;) {
		struct pl_weight *item = (struct pl_weight *)(profile->stacks.data + at);

		profile->entries.at[profile->entries.nr++] =
			(struct pl_profile_entry){ stack_of(item), *item };
		at += item_size(stack_of(item)->depth);
	}
	return 0;
}

void pl_stack_sums_free(struct pl_stack_sums *sums)
{
	pl_buffer_free(&sums->stacks);
	free(sums->index.slots);
}
