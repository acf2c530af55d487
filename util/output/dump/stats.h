/* SPDX-License-Identifier: GPL-2.0-only */
/* The counts of records that end a raw dump, and that --stats prints alone. */
#ifndef PL_OUTPUT_DUMP_STATS_H
#define PL_OUTPUT_DUMP_STATS_H

#include "util/data/pass.h"

/* Types from here on are counted together, as unknown. */
#define PL_NR_COUNTED_TYPES 128

struct pl_event_counts {
	u64 samples, lost, dropped;
};

/* One worker's counts. */
struct pl_stats_tally {
	u64 records[PL_NR_COUNTED_TYPES];	/* [0] has the unknown */
	struct pl_event_counts *events;		/* by index */
	/* From samples that carry counter values, until pl_stats_advance() has seen them. */
	PL_VEC(struct pl_read_value) readings;
};

struct pl_stats {
	const struct pl_recording *rec;
	PL_PER_WORKER(struct pl_stats_tally) tallies;
	struct pl_table last_values;		/* by id */
};

int pl_stats_init(struct pl_stats *stats, const struct pl_recording *rec);
void pl_stats_free(struct pl_stats *stats);

static inline void pl_stats_count(struct pl_stats_tally *tally, u32 type)
{
	tally->records[type < PL_NR_COUNTED_TYPES ? type : 0]++;
}

/*
 * Takes readings in the order of delivery. 1 if the counter moved, which makes the reading
 * a sample of *@event; else 0, or -ENOMEM.
 */
int pl_stats_advance(struct pl_stats *stats, const struct pl_read_value *reading,
		     const struct pl_event **event);

/* The events must have their names. */
void pl_stats_put(const struct pl_stats *stats, struct pl_buffer *out);

/* Counts a scanned recording's records, and puts the result. */
int pl_stats_run(const struct pl_recording *rec, struct pl_buffer *out, struct pl_diag *diag);

#endif
