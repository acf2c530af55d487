// SPDX-License-Identifier: GPL-2.0-only
#include "util/data/rounds.h"

#define SIZE_BITS 16

int pl_record_time(const struct pl_recording *rec, const struct pl_record *record, u64 *time,
		   struct pl_diag *diag)
{
	struct pl_sample sample;
	struct pl_body body;
	int err = 0;

	*time = 0;
	if (record->type == PERF_RECORD_SAMPLE) {
		err = pl_recording_sample(rec, record, NULL, &sample, diag);
		*time = err ? 0 : sample.id.time;
	} else if (record->type < PERF_RECORD_USER_TYPE_START) {
		err = pl_recording_body(rec, record, NULL, &body, diag);
		*time = body.id.time;
	}
	if (*time == UINT64_MAX)
		*time = 0;
	return err;
}

void pl_rounds_start(struct pl_rounds *rounds, const struct pl_recording *rec)
{
	memset(rounds, 0, sizeof(*rounds));
	rounds->rec = rec;
	pl_walk_start(&rounds->walk, rec->flat, rec->start, rec->end, rec->header.swap);
}

static int end_round(struct pl_rounds *rounds, u64 limit)
{
	struct pl_keyed *waiting = rounds->waiting.at;
	int err;

	if (rounds->waiting.nr == rounds->nr_given)
		return 0;
	rounds->waiting.nr -= rounds->nr_given;
	memmove(waiting, waiting + rounds->nr_given, rounds->waiting.nr * sizeof(*waiting));
	err = pl_sort_keyed(waiting, rounds->waiting.nr);
	rounds->nr_given = 0;
	rounds->nr_due = pl_bisect(i, rounds->waiting.nr, waiting[i].key > limit);
	rounds->limit = rounds->newest;
	return err;
}

static int hold_back(struct pl_rounds *rounds, const struct pl_record *record, u64 time)
{
	struct pl_keyed entry = { time, record->offset << SIZE_BITS | record->size };

	if (rounds->waiting.nr == rounds->nr_given || time > rounds->newest)
		rounds->newest = time;
	return pl_vec_push(&rounds->waiting, entry);
}

int pl_rounds_next(struct pl_rounds *rounds, struct pl_spot *spot)
{
	u64 place;

	while (rounds->nr_given == rounds->nr_due) {
		struct pl_record record;
		u64 time = 0;
		int ret;

		if (rounds->ended)
			return 0;
		ret = pl_walk_next(&rounds->walk, &record, &rounds->failure);
		if (ret > 0)
			ret = pl_record_time(rounds->rec, &record, &time, &rounds->failure) ?: 1;
		if (ret <= 0) {
			rounds->ended = true;
			rounds->error = ret;
			ret = end_round(rounds, UINT64_MAX);
		} else if (time) {
			ret = hold_back(rounds, &record, time);
		} else {
			*spot = (struct pl_spot){ record.offset, record.size };
			if (record.type != PERF_RECORD_FINISHED_ROUND)
				return 1;
			return end_round(rounds, rounds->limit) ?: 1;
		}
		if (ret)
			return ret;
	}
	place = rounds->waiting.at[rounds->nr_given++].value;
	*spot = (struct pl_spot){ place >> SIZE_BITS, (u16)place };
	return 1;
}

int pl_rounds_check(const struct pl_rounds *rounds, struct pl_diag *diag)
{
	if (rounds->error)
		diag->error = rounds->failure.error;
	return rounds->error;
}

void pl_rounds_free(struct pl_rounds *rounds)
{
	pl_walk_free(&rounds->walk);
	pl_vec_free(&rounds->waiting);
}
