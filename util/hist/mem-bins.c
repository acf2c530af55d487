// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/mem-bins.h"

#define MAX_KEPT 16

/* Values are small and close together, so each is its own hash. NULL if all bins are taken. */
static struct pl_bin *bin_for(const struct pl_bins *bins, u16 value)
{
	for (u32 i = 0; i < bins->capacity; i++) {
		struct pl_bin *bin = &bins->at[(value + i) & (bins->capacity - 1)];

		if (bin->value == value || !bin->count)
			return bin;
	}
	return NULL;
}

static int grow(struct pl_bins *bins)
{
	struct pl_bins larger = { .nr = bins->nr, .capacity = 2 * bins->capacity ?: 2 };

	larger.at = calloc(larger.capacity, sizeof(*larger.at));
	if (!larger.at)
		return -ENOMEM;
	for (u32 i = 0; i < bins->capacity; i++) {
		if (bins->at[i].count)
			*bin_for(&larger, bins->at[i].value) = bins->at[i];
	}
	free(bins->at);
	*bins = larger;
	return 0;
}

int pl_bins_add(struct pl_bins *bins, u16 value, u64 count)
{
	struct pl_bin *bin = bin_for(bins, value);

	if (likely(bin && bin->count)) {
		bin->count += count;
		return 0;
	}
	if (4 * bins->nr >= 3 * bins->capacity && grow(bins))
		return -ENOMEM;
	*bin_for(bins, value) = (struct pl_bin){ .value = value, .count = count };
	bins->nr++;
	return 0;
}

int pl_bins_merge(struct pl_bins *bins, const struct pl_bins *more)
{
	for (u32 i = 0; i < more->capacity; i++) {
		struct pl_bin bin = more->at[i];

		if (bin.count && pl_bins_add(bins, bin.value, bin.count))
			return -ENOMEM;
	}
	return 0;
}

static int compare_bins(const void *left, const void *right)
{
	const struct pl_bin *a = left, *b = right;

	return cmp_int((u16)a->value, (u16)b->value);
}

void pl_bins_sort(struct pl_bins *bins)
{
	for (u32 from = 0, to = 0; to < bins->nr; from++) {
		if (bins->at[from].count)
			bins->at[to++] = bins->at[from];
	}
	if (bins->nr > 1)
		qsort(bins->at, bins->nr, sizeof(*bins->at), compare_bins);
}

void pl_bins_clear(struct pl_bins *bins)
{
	if (bins->capacity > MAX_KEPT)
		pl_bins_free(bins);
	else if (bins->at)
		memset(bins->at, 0, bins->capacity * sizeof(*bins->at));
	bins->nr = 0;
}
