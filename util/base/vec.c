// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/vec.h"

#define RADIX_BITS	11
#define RADIX		(1 << RADIX_BITS)
#define FEW_ITEMS	64

int __pl_vec_grow(void *at, size_t *capacity, size_t wanted, size_t size)
{
	size_t nr = max(wanted, 2 * *capacity + 4);
	void *old, *new;

	memcpy(&old, at, sizeof(old));
	new = reallocarray(old, nr, size);
	if (!new)
		return -ENOMEM;
	memcpy(at, &new, sizeof(new));
	*capacity = nr;
	return 0;
}

static void insertion_sort(struct pl_keyed *items, size_t nr)
{
	for (size_t i = 1; i < nr; i++) {
		struct pl_keyed item = items[i];
		size_t to = i;

		for (; to && items[to - 1].key > item.key; to--)
			items[to] = items[to - 1];
		items[to] = item;
	}
}

static void radix_pass(const struct pl_keyed *from, struct pl_keyed *to, size_t nr, int shift)
{
	size_t next[RADIX] = {}, sum = 0;

	for (size_t i = 0; i < nr; i++)
		next[(from[i].key >> shift) % RADIX]++;
	for (int digit = 0; digit < RADIX; digit++) {
		sum += next[digit];
		next[digit] = sum - next[digit];
	}
	for (size_t i = 0; i < nr; i++)
		to[next[(from[i].key >> shift) % RADIX]++] = from[i];
}

int pl_sort_keyed(struct pl_keyed *items, size_t nr)
{
	struct pl_keyed *spare __autofree = NULL;
	struct pl_keyed *from = items;
	bool sorted = true;
	u64 varying = 0;

	for (size_t i = 1; i < nr; i++) {
		varying |= items[i].key ^ items[0].key;
		sorted &= items[i - 1].key <= items[i].key;
	}
	if (sorted)
		return 0;
	if (nr <= FEW_ITEMS) {
		insertion_sort(items, nr);
		return 0;
	}
	spare = reallocarray(NULL, nr, sizeof(*spare));
	if (!spare)
		return -ENOMEM;

	/* Times and addresses agree in most of their bits: sort on the others only. */
	while (varying) {
		struct pl_keyed *to = from == items ? spare : items;
		int shift = __builtin_ctzll(varying);

		radix_pass(from, to, nr, shift);
		varying &= ~((RADIX - 1ULL) << shift);
		from = to;
	}
	if (from != items)
		memcpy(items, from, nr * sizeof(*items));
	return 0;
}
