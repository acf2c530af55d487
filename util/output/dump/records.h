/* SPDX-License-Identifier: GPL-2.0-only */
/* The text of records that are not samples. Both calls are safe on any thread. */
#ifndef PL_OUTPUT_DUMP_RECORDS_H
#define PL_OUTPUT_DUMP_RECORDS_H

#include "util/sample/evlist.h"

/*
 * "PERF_RECORD_MMAP2 12/12: [...]: r-xp /bin/sh\n", as perf script's --show-*-events
 * print it after the thread and the time.
 */
void pl_put_side_band(struct pl_buffer *out, const struct pl_body *body);

/* perf report says this of the records that it has no use for. */
#define PL_DUMP_UNHANDLED ": unhandled!\n"

/* What follows the record's name in the raw dump. @event, the record's own, may be NULL. */
void pl_dump_body(struct pl_buffer *out, const struct pl_body *body, const struct pl_event *event,
		  bool is_for_script);

#endif
