/* SPDX-License-Identifier: GPL-2.0-only */
/* Loops and sorts over arrays, on all cores. Small arrays stay on the calling thread. */
#ifndef PL_BASE_PARALLEL_H
#define PL_BASE_PARALLEL_H

#include "util/base/workers.h"

/* The items from @first up to, but not including, @end. */
struct pl_slice {
	size_t first, end;
};

struct pl_loop {
	size_t nr;	/* of items in all */
	size_t step;	/* of items in a slice */
	/* Called in parallel, once for each slice. */
	int (*run)(void *context, unsigned int worker, struct pl_slice slice, struct pl_diag *diag);
	/* Optional. Called after ->run() on the same worker, for one slice at a time, in order. */
	int (*commit)(void *context, unsigned int worker, struct pl_slice slice,
		      struct pl_diag *diag);
};

/* @diag may be NULL if the callbacks can fail only with -ENOMEM. */
int pl_loop_run(const struct pl_loop *loop, void *context, struct pl_diag *diag);

/* A step that gives each worker a few slices of @nr items, but none smaller than @least. */
static inline size_t pl_loop_step(size_t nr, size_t least)
{
	return max(nr / (4 * pl_nr_workers()) + 1, least);
}

/* Compares the things that two numbers stand for. It must find no two of them equal. */
typedef int (*pl_compare_fn)(u32 left, u32 right, const void *context);

/* Returns 0 or -ENOMEM. */
int pl_sort_numbers(u32 *numbers, size_t nr, pl_compare_fn compare, const void *context);

/* Sorts some thousands of numbers, which come in their first order. Returns 0 or -ENOMEM. */
typedef int (*pl_bucket_sort_fn)(u32 *numbers, size_t nr, const void *context);

/* The same for things that have a faster sort of their own, which all cores then share. */
int pl_sort_in_buckets(u32 *numbers, size_t nr, pl_compare_fn compare,
		       pl_bucket_sort_fn sort_own_bucket, const void *context);

#endif
