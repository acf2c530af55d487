/* SPDX-License-Identifier: GPL-2.0-only */
/* Passes on all cores: over a scanned recording, or over the present batch of a live one. */
#ifndef PL_DATA_PASS_H
#define PL_DATA_PASS_H

#include "util/base/workers.h"
#include "util/data/recording.h"

struct pl_pass {
	const char *stage;	/* for the progress line; NULL shows none */
	/* In parallel; a worker sees each batch's records in order. 0 or an error. */
	int (*record)(void *context, unsigned int worker, const struct pl_record *record,
		      struct pl_diag *diag);
	/* Optional. After each batch, one at a time and in order: the place to write text. */
	int (*commit)(void *context, unsigned int worker, struct pl_diag *diag);
};

/* In file order, a chunk to a batch. */
int pl_pass_in_file_order(const struct pl_recording *rec, const struct pl_pass *pass,
			  void *context, struct pl_diag *diag);

/*
 * In the order in which perf delivers records: those without a time at once,
 * the others sorted, round by round. A recording without times stays in file
 * order. However long a round is, it takes a few MiB of memory.
 */
int pl_pass_in_time_order(const struct pl_recording *rec, const struct pl_pass *pass,
			  void *context, struct pl_diag *diag);

#endif
