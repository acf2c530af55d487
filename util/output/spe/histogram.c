// SPDX-License-Identifier: GPL-2.0-only
#include "util/output/spe/histogram.h"

/* Values are small and close together, so each is its own hash. NULL if all bins are taken. */
static struct pl_bin *bin_for(const struct pl_histogram *histogram, u16 value)
{
	for (u32 i = 0; i < histogram->capacity; i++) {
		struct pl_bin *bin = &histogram->bins[(value + i) & (histogram->capacity - 1)];

		if (bin->value == value || !bin->count)
			return bin;
	}
	return NULL;
}

static int grow(struct pl_histogram *histogram)
{
	struct pl_histogram larger = { NULL, histogram->nr, 2 * histogram->capacity ?: 2 };

	larger.bins = calloc(larger.capacity, sizeof(*larger.bins));
	if (!larger.bins)
		return -ENOMEM;
	for (u32 i = 0; i < histogram->capacity; i++) {
		if (histogram->bins[i].count)
			*bin_for(&larger, histogram->bins[i].value) = histogram->bins[i];
	}
	free(histogram->bins);
	*histogram = larger;
	return 0;
}

int pl_histogram_add(struct pl_histogram *histogram, u16 value, u64 count)
{
	struct pl_bin *bin = bin_for(histogram, value);

	if (likely(bin && bin->count)) {
		bin->count += count;
		return 0;
	}
	if (4 * histogram->nr >= 3 * histogram->capacity && grow(histogram))
		return -ENOMEM;
	*bin_for(histogram, value) = (struct pl_bin){ value, count };
	histogram->nr++;
	return 0;
}

int pl_histogram_merge(struct pl_histogram *histogram, const struct pl_histogram *more)
{
	for (u32 i = 0; i < more->capacity; i++) {
		struct pl_bin bin = more->bins[i];

		if (bin.count && pl_histogram_add(histogram, bin.value, bin.count))
			return -ENOMEM;
	}
	return 0;
}

static int compare_bins(const void *left, const void *right)
{
	const struct pl_bin *a = left, *b = right;

	return cmp_int(!a->count, !b->count) ?: cmp_int((u16)a->value, (u16)b->value);
}

void pl_histogram_sort(struct pl_histogram *histogram)
{
	if (histogram->bins)
		qsort(histogram->bins, histogram->capacity, sizeof(*histogram->bins), compare_bins);
}
