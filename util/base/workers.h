/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Jobs on all cores, with results in a fixed order.
 *
 * Each worker has a number below pl_nr_workers(). State that belongs to one worker is declared
 * with PL_PER_WORKER(), which works like the kernel's per-CPU variables: the pool allocates a
 * zeroed copy for each worker, on cache lines of its own, and the callbacks find theirs by number.
 */
#ifndef PL_BASE_WORKERS_H
#define PL_BASE_WORKERS_H

#include "util/base/diag.h"

struct pl_work {
	/* One at a time. Gives the worker its next job: 1, 0 when none is left, or an error. */
	int (*claim)(void *context, unsigned int worker, struct pl_diag *diag);
	/* In parallel. */
	int (*run)(void *context, unsigned int worker, struct pl_diag *diag);
	/*
	 * Optional. One at a time, in the order of the claims. A job that failed
	 * is still committed, so that what precedes the failure comes out; no
	 * later one is.
	 */
	int (*commit)(void *context, unsigned int worker, struct pl_diag *diag);
	/* Optional. If there are only so many jobs, no more threads than that are started. */
	size_t max_workers;
};

/*
 * The cores that we may use, or $PERF_LITE_THREADS; fewer if addresses are limited. The first
 * answer holds for the life of the process.
 */
unsigned int pl_nr_workers(void);

#define PL_CACHE_LINE 64

#define PL_PER_WORKER(type) struct { typeof(type) *first; unsigned int nr; }

void *__pl_per_worker_alloc(size_t size, unsigned int *nr);

/* Returns 0 or -ENOMEM. A set that was never allocated is all zeroes, and has no workers. */
#define pl_per_worker_alloc(set) ({						\
	(set)->first = __pl_per_worker_alloc(sizeof(*(set)->first), &(set)->nr);	\
	(set)->first ? 0 : -ENOMEM;						\
})

#define pl_per_worker(set, worker)						\
	((typeof((set)->first))((u8 *)(set)->first +				\
				(worker) * roundup(sizeof(*(set)->first), PL_CACHE_LINE)))

#define pl_for_each_worker(state, set)						\
	for (typeof(*(set)->first) (*state) = (set)->first;			\
	     state && state != pl_per_worker(set, (set)->nr);			\
	     state = (void *)((u8 *)state + roundup(sizeof(*state), PL_CACHE_LINE)))

#define pl_per_worker_free(set) (free((set)->first), (void)memset(set, 0, sizeof(*(set))))

/* Returns the error of the earliest job that failed, whatever the threads' timing. */
int pl_work_run(const struct pl_work *work, void *context, struct pl_diag *diag);

#endif
