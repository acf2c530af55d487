/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Jobs on all cores with results in a fixed order. Each worker has a number
 * below pl_nr_workers(), by which the callbacks find its private state.
 */
#ifndef PL_BASE_WORKERS_H
#define PL_BASE_WORKERS_H

#include "util/base/diag.h"

#define PL_MAX_WORKERS 16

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
};

/* The cores that we may use, or $PERF_LITE_THREADS. */
unsigned int pl_nr_workers(void);

/* Returns the error of the earliest job that failed, whatever the threads' timing. */
int pl_work_run(const struct pl_work *work, void *context, struct pl_diag *diag);

#endif
