/* SPDX-License-Identifier: GPL-2.0-only */
/* Sort keys for the fields of tracepoints. They are made from the recording's formats. */
#ifndef PL_HIST_TRACE_KEYS_H
#define PL_HIST_TRACE_KEYS_H

#include "util/hist/sort-keys.h"

/* Owns the keys. All zeroes has none. */
struct pl_trace_keys {
	struct pl_tracepoints *tracepoints;
	PL_VEC(struct pl_trace_key *) made;
};

/*
 * Appends to @found the keys that @word names, if any: FIELD, EVENT.FIELD, EVENT.* or trace_fields.
 * With @is_raw, or "/raw" after the word, values do not go through the event's print format.
 */
int pl_trace_keys_find(struct pl_trace_keys *keys, struct pl_session *session, const char *word,
		       bool is_raw, struct pl_sort_order *found, struct pl_diag *diag);
void pl_trace_keys_free(struct pl_trace_keys *keys);

#endif
