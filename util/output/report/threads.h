/* SPDX-License-Identifier: GPL-2.0-only */
/* report --threads: what each thread counted, from the READ records of perf record -s. */
#ifndef PL_OUTPUT_REPORT_THREADS_H
#define PL_OUTPUT_REPORT_THREADS_H

#include "util/profile/session.h"

/* All zeroes has none. */
struct pl_thread_counts {
	struct pl_table counts, threads, events;
};

/* Passes over other kinds of record. */
int pl_thread_counts_note(struct pl_thread_counts *counts, struct pl_recording *rec,
			  const struct pl_record *record, struct pl_diag *diag);
/* Fails if the recording was not made to have any. */
int pl_thread_counts_check(const struct pl_thread_counts *counts, const struct pl_session *session,
			   struct pl_diag *diag);
/* A line for each thread or, with @is_raw, for each of its counts. */
void pl_put_thread_counts(struct pl_buffer *out, const struct pl_thread_counts *counts,
			  const struct pl_session *session, bool is_raw);
void pl_thread_counts_free(struct pl_thread_counts *counts);

#endif
