/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies of a batch's records, for work that has to wait until the batch is committed. */
#ifndef PL_PROFILE_HELD_H
#define PL_PROFILE_HELD_H

#include "util/data/recording.h"

/* All zeroes is an empty one. */
struct pl_held {
	struct pl_buffer bytes;	/* each record's offset, and then its bytes */
	size_t next;
};

/* Returns -ENOMEM if a record could not be held, else 0. */
static inline int pl_held_status(const struct pl_held *held)
{
	return pl_buffer_status(&held->bytes);
}

static inline int pl_hold_record(struct pl_held *held, const struct pl_record *record)
{
	pl_put64(&held->bytes, record->offset);
	pl_put_bytes(&held->bytes, record->data, record->size);
	return pl_held_status(held);
}

/* Gives the records of @rec in the order in which they were held, and then returns false. */
static inline bool pl_next_held(struct pl_held *held, const struct pl_recording *rec,
				struct pl_record *record)
{
	const u8 *entry;

	if (held->next == held->bytes.size)
		return false;
	entry = held->bytes.data + held->next;
	*record = pl_record_at(entry + sizeof(u64), pl_load64(entry, false), rec->header.swap);
	held->next += sizeof(u64) + record->size;
	return true;
}

static inline void pl_held_clear(struct pl_held *held)
{
	held->bytes.size = 0;
	held->next = 0;
}

static inline void pl_held_free(struct pl_held *held)
{
	pl_buffer_free(&held->bytes);
}

#endif
