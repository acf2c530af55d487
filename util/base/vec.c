// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/vec.h"

#define RADIX_BITS	11
#define RADIX		(1 << RADIX_BITS)
#define FEW_ITEMS	64
/* Records from a few CPUs come in so many sorted runs, and merging those beats sorting. */
#define FEW_RUNS	8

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

/* Merges the items before @middle with those from there to @end. Of equals, the first win. */
static void merge(struct pl_keyed *items, size_t middle, size_t end, struct pl_keyed *spare)
{
	size_t start = pl_bisect(i, middle, items[i].key > items[middle].key);
	const struct pl_keyed *left = spare, *left_end = spare + (middle - start);
	const struct pl_keyed *right = items + middle;
	struct pl_keyed *to = items + start;

	memcpy(spare, to, (middle - start) * sizeof(*spare));
	while (left < left_end && right < items + end)
		*to++ = right->key < left->key ? *right++ : *left++;
	memcpy(to, left, (left_end - left) * sizeof(*to));
}

/* Run i lies between @bounds[i] and the next bound. */
static void merge_runs(struct pl_keyed *items, const size_t *bounds, size_t nr_runs,
		       struct pl_keyed *spare)
{
	for (size_t width = 1; width < nr_runs; width *= 2) {
		for (size_t i = 0; i + width < nr_runs; i += 2 * width)
			merge(items + bounds[i], bounds[i + width] - bounds[i],
			      bounds[min(i + 2 * width, nr_runs)] - bounds[i], spare);
	}
}

int pl_sort_keyed(struct pl_keyed *items, size_t nr)
{
	struct pl_keyed *spare __autofree = NULL;
	struct pl_keyed *from = items;
	size_t bounds[FEW_RUNS + 1] = {}, nr_runs = 1;
	u64 varying = 0;

	for (size_t i = 1; i < nr && nr_runs <= FEW_RUNS; i++) {
		if (items[i - 1].key > items[i].key)
			bounds[nr_runs++] = i;
	}
	if (nr_runs == 1)
		return 0;
	if (nr <= FEW_ITEMS) {
		insertion_sort(items, nr);
		return 0;
	}
	spare = reallocarray(NULL, nr, sizeof(*spare));
	if (!spare)
		return -ENOMEM;
	if (nr_runs <= FEW_RUNS) {
		bounds[nr_runs] = nr;
		merge_runs(items, bounds, nr_runs, spare);
		return 0;
	}

	/* Times and addresses agree in most of their bits: sort on the others only. */
	for (size_t i = 1; i < nr; i++)
		varying |= items[i].key ^ items[0].key;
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
