// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/drain.h"
#include "util/record/rounds.h"

/* A deep thread's memory is looked at some thirty times in this span. */
#define PROBATION (NSEC_PER_SEC / 2)

struct pl_held_round *pl_held_rounds_add(struct pl_held_rounds *rounds)
{
	struct pl_held_round round = { .made = pl_clock_ns(CLOCK_MONOTONIC) };

	return pl_vec_push(&rounds->list, round) ? NULL : pl_vec_last(&rounds->list);
}

int pl_held_round_note_join(struct pl_held_round *round, size_t offset,
			    const struct pl_claims *claims)
{
	struct pl_joined_sample join = {
		.offset = offset,
		.first_claim = round->claims.nr,
		.nr_claims = claims->nr,
	};

	if (pl_vec_reserve(&round->claims, round->claims.nr + claims->nr))
		return -ENOMEM;
	memcpy(round->claims.at + round->claims.nr, claims->at, claims->nr * sizeof(*claims->at));
	round->claims.nr += claims->nr;
	return pl_vec_push(&round->joins, join);
}

/* Appends the sample at @data to @out, with the root [truncated] for its last @nr_frames. */
static size_t put_cut_back(struct pl_buffer *out, const struct pl_evlist *evlist, u8 *data,
			   size_t nr_frames)
{
	struct pl_record record = pl_record_at(data, 0, false);
	const struct pl_attr *attr = &pl_evlist_event_of(evlist, &record)->attr;
	struct pl_bytes body = {
		.data = data + PL_RECORD_HEADER_SIZE,
		.size = record.size - PL_RECORD_HEADER_SIZE,
	};
	size_t start = pl_record_begin(out, record.type, record.misc);
	struct pl_codec codec = pl_encoder(out);
	const u64 root = PL_CHAIN_TRUNCATED;
	struct pl_sample sample;

	pl_sample_decode(body, false, attr, &sample);
	sample.callchain.nr -= nr_frames;
	memcpy(data + (sample.callchain.data - data) + sample.callchain.nr++ * sizeof(root), &root,
	       sizeof(root));
	pl_sample_code(&codec, attr, &sample);
	pl_record_end(out, start);
	return record.size;
}

static int write_round(struct pl_held_round *round, struct pl_chain_maker *chains,
		       struct pl_record_output *output, struct pl_diag *diag)
{
	struct pl_buffer *records = &round->records;
	PL_SCOPED_BUFFER(revised);
	size_t done = 0;

	pl_vec_for_each(join, &round->joins) {
		if (pl_chain_maker_upholds(chains, round->claims.at + join->first_claim,
					   join->nr_claims))
			continue;
		pl_put_bytes(&revised, records->data + done, join->offset - done);
		done = join->offset + put_cut_back(&revised, &output->header->evlist,
						   records->data + join->offset, join->nr_claims);
	}
	if (done)
		pl_put_bytes(&revised, records->data + done, records->size - done);
	return pl_record_output_write(output, done ? &revised : records, diag);
}

static void remove_oldest(struct pl_held_rounds *rounds)
{
	struct pl_held_round *oldest = rounds->list.at;

	pl_buffer_free(&oldest->records);
	pl_vec_free(&oldest->joins);
	pl_vec_free(&oldest->claims);
	memmove(oldest, oldest + 1, --rounds->list.nr * sizeof(*oldest));
}

int pl_held_rounds_write(struct pl_held_rounds *rounds, struct pl_chain_maker *chains,
			 struct pl_record_output *output, bool all, struct pl_diag *diag)
{
	u64 now = pl_clock_ns(CLOCK_MONOTONIC);

	while (rounds->list.nr) {
		struct pl_held_round *oldest = rounds->list.at;
		int err;

		if (!all && oldest->joins.nr && now - oldest->made < PROBATION)
			break;
		err = pl_buffer_status(&oldest->records);
		err = err ?: write_round(oldest, chains, output, diag);
		if (err)
			return err;
		rounds->nr_samples_written += oldest->nr_samples;
		remove_oldest(rounds);
	}
	return 0;
}

void pl_held_rounds_free(struct pl_held_rounds *rounds)
{
	while (rounds->list.nr)
		remove_oldest(rounds);
	pl_vec_free(&rounds->list);
}
