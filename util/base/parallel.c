// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/base/vec.h"

/* What the numbers of a bucket stand for should fit the CPU's cache while they are sorted. */
#define BUCKET_SIZE		4096
#define MAX_BUCKETS		1024
#define SAMPLES_PER_BUCKET	4
#define INSERTION_SORT_SIZE	4

struct loop_run {
	const struct pl_loop *loop;
	void *context;
	size_t next;
	PL_PER_WORKER(struct pl_slice) slices;
};

static int claim_slice(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct loop_run *run = context;
	struct pl_slice *slice = pl_per_worker(&run->slices, worker);

	slice->first = run->next;
	slice->end = min(run->next + run->loop->step, run->loop->nr);
	run->next = slice->end;
	return slice->first < slice->end;
}

static int run_slice(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct loop_run *run = context;

	return run->loop->run(run->context, worker, *pl_per_worker(&run->slices, worker), diag);
}

static int commit_slice(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct loop_run *run = context;

	return run->loop->commit(run->context, worker, *pl_per_worker(&run->slices, worker), diag);
}

int pl_loop_run(const struct pl_loop *loop, void *context, struct pl_diag *diag)
{
	struct loop_run run = { .loop = loop, .context = context };
	const struct pl_work work = {
		.claim = claim_slice,
		.run = run_slice,
		.commit = loop->commit ? commit_slice : NULL,
		.max_workers = (loop->nr + loop->step - 1) / loop->step,
	};
	struct pl_diag unheard = {};
	int err;

	if (!loop->nr)
		return 0;
	err = pl_per_worker_alloc(&run.slices);
	err = err ?: pl_work_run(&work, &run, diag ?: &unheard);
	pl_per_worker_free(&run.slices);
	return err;
}

/*
 * A sample sort. A sorted sample of the numbers gives the bounds of some buckets. All cores find
 * each number's bucket, and then sort whole buckets, so nothing is left to merge.
 */
struct sort {
	pl_compare_fn compare;
	pl_bucket_sort_fn sort_bucket;	/* or NULL */
	const void *context;
	u32 *numbers, *spare;
	size_t nr, nr_buckets;
	u16 *bucket_of;
	u32 bounds[MAX_BUCKETS];	/* the least number of each bucket; the first is unused */
	size_t ends[MAX_BUCKETS];
};

static void insertion_sort(const struct sort *sort, u32 *numbers, size_t nr)
{
	for (size_t i = 1; i < nr; i++) {
		u32 number = numbers[i];
		size_t at = i;

		for (; at && sort->compare(number, numbers[at - 1], sort->context) < 0; at--)
			numbers[at] = numbers[at - 1];
		numbers[at] = number;
	}
}

/* Leaves the result in @to. Both arrays must hold the numbers at first. */
static void merge_sort(const struct sort *sort, u32 *to, u32 *from, size_t nr)
{
	size_t half = nr / 2, left = 0, right = half;

	if (nr <= INSERTION_SORT_SIZE) {
		insertion_sort(sort, to, nr);
		return;
	}
	merge_sort(sort, from, to, half);
	merge_sort(sort, from + half, to + half, nr - half);
	while (left < half && right < nr) {
		if (sort->compare(from[left], from[right], sort->context) < 0)
			*to++ = from[left++];
		else
			*to++ = from[right++];
	}
	to = mempcpy(to, from + left, (half - left) * sizeof(*to));
	memcpy(to, from + right, (nr - right) * sizeof(*to));
}

static void choose_bounds(struct sort *sort)
{
	size_t nr = sort->nr_buckets * SAMPLES_PER_BUCKET;
	u32 *sample = sort->spare, *copy = sort->spare + nr;

	for (size_t i = 0; i < nr; i++) {
		sample[i] = sort->numbers[i * (sort->nr / nr)];
		copy[i] = sample[i];
	}
	merge_sort(sort, sample, copy, nr);
	for (size_t i = 0; i < sort->nr_buckets; i++)
		sort->bounds[i] = sample[i * SAMPLES_PER_BUCKET];
}

static bool is_below(const struct sort *sort, u32 number, u32 bound)
{
	return number != bound && sort->compare(number, bound, sort->context) < 0;
}

static int find_buckets(void *context, unsigned int worker, struct pl_slice slice,
			struct pl_diag *diag)
{
	struct sort *sort = context;

	for (size_t i = slice.first; i < slice.end; i++) {
		u32 number = sort->numbers[i];

		sort->bucket_of[i] = pl_bisect(bucket, sort->nr_buckets - 1,
					       is_below(sort, number, sort->bounds[bucket + 1]));
	}
	return 0;
}

/* Copies the numbers to ->spare, bucket after bucket. */
static void fill_buckets(struct sort *sort)
{
	size_t start = 0;

	for (size_t i = 0; i < sort->nr; i++)
		sort->ends[sort->bucket_of[i]]++;
	for (size_t bucket = 0; bucket < sort->nr_buckets; bucket++) {
		size_t size = sort->ends[bucket];

		sort->ends[bucket] = start;
		start += size;
	}
	for (size_t i = 0; i < sort->nr; i++)
		sort->spare[sort->ends[sort->bucket_of[i]]++] = sort->numbers[i];
}

static int sort_bucket(void *context, unsigned int worker, struct pl_slice slice,
		       struct pl_diag *diag)
{
	struct sort *sort = context;
	size_t start = slice.first ? sort->ends[slice.first - 1] : 0;
	size_t nr = sort->ends[slice.first] - start;

	memcpy(sort->numbers + start, sort->spare + start, nr * sizeof(u32));
	if (sort->sort_bucket)
		return sort->sort_bucket(sort->numbers + start, nr, sort->context);
	merge_sort(sort, sort->numbers + start, sort->spare + start, nr);
	return 0;
}

static int sort_by_buckets(struct sort *sort)
{
	u16 *bucket_of __autofree = calloc(sort->nr, sizeof(*bucket_of));
	const struct pl_loop finding = { .nr = sort->nr, .step = BUCKET_SIZE, .run = find_buckets };
	const struct pl_loop sorting = { .nr = sort->nr_buckets, .step = 1, .run = sort_bucket };
	int err;

	if (!bucket_of)
		return -ENOMEM;
	sort->bucket_of = bucket_of;
	choose_bounds(sort);
	err = pl_loop_run(&finding, sort, NULL);
	if (err)
		return err;
	fill_buckets(sort);
	return pl_loop_run(&sorting, sort, NULL);
}

int pl_sort_in_buckets(u32 *numbers, size_t nr, pl_compare_fn compare,
		       pl_bucket_sort_fn sort_own_bucket, const void *context)
{
	u32 *spare __autofree = calloc(nr + 1, sizeof(*spare));
	struct sort sort = {
		.compare = compare,
		.sort_bucket = sort_own_bucket,
		.context = context,
		.numbers = numbers,
		.spare = spare,
		.nr = nr,
		.nr_buckets = min(nr / BUCKET_SIZE, MAX_BUCKETS),
	};

	if (!spare)
		return -ENOMEM;
	if (sort.nr_buckets > 1)
		return sort_by_buckets(&sort);
	if (sort_own_bucket)
		return sort_own_bucket(numbers, nr, context);
	for (size_t i = 0; i < nr; i++)
		spare[i] = numbers[i];
	merge_sort(&sort, numbers, spare, nr);
	return 0;
}

int pl_sort_numbers(u32 *numbers, size_t nr, pl_compare_fn compare, const void *context)
{
	return pl_sort_in_buckets(numbers, nr, compare, NULL, context);
}
