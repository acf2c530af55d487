/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes a piece of a buffer, and finds the time and the thread of each of its records. */
#ifndef PL_AUXTRACE_SPE_READER_H
#define PL_AUXTRACE_SPE_READER_H

#include "util/auxtrace/spe/trace.h"

/* Each decodes alone, so that any number of threads gives the same records. */
#define PL_SPE_PIECE_SIZE ((u64)128 * 1024)

/* The marks of one owner on either side of a key, and the keys for which they stay so. */
struct pl_spe_between {
	const struct pl_spe_mark *before, *after;
	u64 from, until;
};

struct pl_spe_reader {
	const struct pl_spe_trace *trace;
	const struct pl_spe_buffer *buffer;
	struct pl_buffer bytes;
	struct pl_spe_decoder decoder;
	struct pl_spe_counts counts;
	bool is_at_cut;		/* at the start of a snapshot, which may lie inside a record */

	/* What the last record found, which mostly holds for the next. */
	struct pl_spe_between turn, handover;
	struct pl_drift_cursor drift;
	s32 context, pid, tid;
	struct pl_span thread_span;
};

/* The records of @buffer from about @start, a multiple of @size, to about @start + @size. */
int pl_spe_reader_load(struct pl_spe_reader *reader, const struct pl_spe_buffer *buffer, u64 start,
		       u64 size, struct pl_diag *diag);
/* False at the end of the piece. @op is valid until the next load. */
bool pl_spe_reader_next(struct pl_spe_reader *reader, struct pl_spe_op *op);
/* Frees the reader, and adds what it counted to @total. */
void pl_spe_reader_finish(struct pl_spe_reader *reader, struct pl_spe_counts *total);

#endif
