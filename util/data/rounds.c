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
	if (pl_sorter_is_empty(rounds->waiting))
		return 0;
	rounds->limit = rounds->newest;
	return pl_sorter_release(rounds->waiting, limit);
}

static int hold_back(struct pl_rounds *rounds, const struct pl_record *record, u64 time)
{
	struct pl_keyed entry = {
		.key = time,
		.value = record->offset << SIZE_BITS | record->size,
	};

	if (time > rounds->newest || pl_sorter_is_empty(rounds->waiting))
		rounds->newest = time;
	return pl_sorter_add(rounds->waiting, entry);
}

/* Reads on until a record has no time, which gives 1 and its place, or the records end. */
static int read_on(struct pl_rounds *rounds, struct pl_spot *spot)
{
	struct pl_record record;
	u64 time;
	int ret;

	while ((ret = pl_walk_next(&rounds->walk, &record, &rounds->failure)) > 0) {
		ret = pl_record_time(rounds->rec, &record, &time, &rounds->failure);
		if (ret)
			break;
		if (!time) {
			*spot = (struct pl_spot){ .offset = record.offset, .size = record.size };
			if (record.type == PERF_RECORD_FINISHED_ROUND)
				ret = end_round(rounds, rounds->limit);
			return ret ?: 1;
		}
		if (hold_back(rounds, &record, time))
			return -ENOMEM;
	}
	rounds->ended = true;
	rounds->error = ret;
	return end_round(rounds, UINT64_MAX);
}

int pl_rounds_next(struct pl_rounds *rounds, struct pl_spot *spot)
{
	u64 place;
	int ret;

	rounds->waiting = rounds->waiting ?: pl_sorter_new();
	if (!rounds->waiting)
		return -ENOMEM;
	while (!(ret = pl_sorter_take(rounds->waiting, &place, &rounds->failure))) {
		if (rounds->ended)
			return 0;
		ret = read_on(rounds, spot);
		if (ret)
			return ret;
	}
	if (ret < 0) {
		rounds->ended = true;
		rounds->error = ret;
		return 0;
	}
	*spot = (struct pl_spot){ .offset = place >> SIZE_BITS, .size = (u16)place };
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
	pl_sorter_free(rounds->waiting);
	rounds->waiting = NULL;
}
