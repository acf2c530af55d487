/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Puts records into perf's order of delivery. perf record empties the CPUs'
 * buffers in rounds; at the end of one, nothing older than the newest record
 * of the round before can still come.
 */
#ifndef PL_DATA_ROUNDS_H
#define PL_DATA_ROUNDS_H

#include "util/data/recording.h"
#include "util/data/sorter.h"
#include "util/data/walk.h"

struct pl_spot {
	u64 offset;
	u16 size;
};

struct pl_rounds {
	const struct pl_recording *rec;
	struct pl_walk walk;
	struct pl_sorter *waiting;	/* by time: offset and size */
	u64 newest, limit;
	bool ended;
	int error;
	struct pl_diag failure;
};

void pl_rounds_start(struct pl_rounds *rounds, const struct pl_recording *rec);
/* 1 with the next record's place, 0 at the end, or -ENOMEM. */
int pl_rounds_next(struct pl_rounds *rounds, struct pl_spot *spot);
/* A record that cannot be read ends the rounds quietly; this reports it afterwards. */
int pl_rounds_check(const struct pl_rounds *rounds, struct pl_diag *diag);
void pl_rounds_free(struct pl_rounds *rounds);

/* The time of any record: 0 if it has none. */
int pl_record_time(const struct pl_recording *rec, const struct pl_record *record, u64 *time,
		   struct pl_diag *diag);

#endif
