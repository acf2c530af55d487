// SPDX-License-Identifier: GPL-2.0-only
#include "util/data/pass.h"
#include "util/data/rounds.h"

/* Small enough that a batch's text stays in the cache until it is written. */
#define BATCH_BYTES	(128 * 1024)
/* Reading across a gap this small costs less than another system call. */
#define READ_GAP	2048

struct batch {
	size_t chunk;
	size_t first, end;	/* among the due records of a live recording */
	struct pl_walk walk;
	PL_VEC(struct pl_spot) spots;
	PL_VEC(struct pl_keyed) by_offset;
	PL_VEC(size_t) starts;	/* of each spot's record in ->bytes */
	struct pl_buffer bytes;
};

struct run {
	const struct pl_recording *rec;
	const struct pl_pass *pass;
	void *context;
	struct pl_diag *diag;
	size_t next_chunk, next_due;
	struct pl_rounds rounds;
	PL_PER_WORKER(struct batch) batches;
};

static void show_progress(struct run *run, u64 offset)
{
	if (run->pass->stage)
		pl_progress(run->diag, run->pass->stage, offset, run->rec->end);
}

static int claim_chunk(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct run *run = context;

	if (run->next_chunk + 1 >= run->rec->chunks.nr)
		return 0;
	show_progress(run, run->rec->chunks.at[run->next_chunk]);
	pl_per_worker(&run->batches, worker)->chunk = run->next_chunk++;
	return 1;
}

static int run_chunk(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct run *run = context;
	const struct pl_recording *rec = run->rec;
	struct batch *batch = pl_per_worker(&run->batches, worker);
	const u64 *chunk = &rec->chunks.at[batch->chunk];
	struct pl_walk walk = batch->walk;
	struct pl_record record;
	int ret;

	pl_walk_start(&walk, rec->flat, chunk[0], chunk[1], rec->header.swap);
	while ((ret = pl_walk_next(&walk, &record, diag)) > 0) {
		ret = run->pass->record(run->context, worker, &record, diag);
		if (ret)
			break;
	}
	batch->walk = walk;
	return ret;
}

static int claim_spots(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct run *run = context;
	struct batch *batch = pl_per_worker(&run->batches, worker);
	struct pl_spot spot;
	size_t bytes = 0;
	int ret = 0;

	batch->spots.nr = 0;
	while (bytes < BATCH_BYTES && (ret = pl_rounds_next(&run->rounds, &spot)) > 0) {
		if (pl_vec_push(&batch->spots, spot))
			return -ENOMEM;
		bytes += spot.size;
	}
	show_progress(run, run->rounds.walk.offset);
	return ret < 0 ? ret : batch->spots.nr > 0;
}

/* Records that are close in time lie in a few runs, one for each CPU: read those. */
static int fetch_spots(const struct pl_recording *rec, struct batch *batch, struct pl_diag *diag)
{
	const struct pl_spot *spots = batch->spots.at;
	size_t nr = batch->spots.nr;
	struct pl_keyed *sorted;
	int err;

	if (pl_vec_reserve(&batch->by_offset, nr) || pl_vec_reserve(&batch->starts, nr))
		return -ENOMEM;
	sorted = batch->by_offset.at;
	for (size_t i = 0; i < nr; i++)
		sorted[i] = (struct pl_keyed){ spots[i].offset, i };
	err = pl_sort_keyed(sorted, nr);

	batch->bytes.size = 0;
	for (size_t i = 0; !err && i < nr;) {
		u64 start = sorted[i].key, end = start;

		for (; i < nr && sorted[i].key <= end + READ_GAP; i++) {
			batch->starts.at[sorted[i].value] = batch->bytes.size + sorted[i].key -
							    start;
			end = sorted[i].key + spots[sorted[i].value].size;
		}
		err = pl_file_read_into(rec->flat, &batch->bytes, end - start, start, diag);
	}
	return err;
}

static int run_spots(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct run *run = context;
	struct batch *batch = pl_per_worker(&run->batches, worker);
	bool swap = run->rec->header.swap;
	int err = fetch_spots(run->rec, batch, diag);

	for (size_t i = 0; !err && i < batch->spots.nr; i++) {
		const struct pl_spot *spot = &batch->spots.at[i];
		struct pl_record record = pl_record_at(batch->bytes.data + batch->starts.at[i],
						       spot->offset, swap);

		if (record.size != spot->size)
			return pl_recording_fail(run->rec, spot->offset, diag,
						 "the file changed while it was read");
		if (pl_record_has_payload(record.type))
			record.payload_size = pl_record_payload_size(&record, swap);
		err = run->pass->record(run->context, worker, &record, diag);
	}
	return err;
}

static int claim_due(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct run *run = context;
	const struct pl_due_records *due = run->rec->batch;
	struct batch *batch = pl_per_worker(&run->batches, worker);

	batch->first = run->next_due;
	for (size_t bytes = 0; bytes < BATCH_BYTES && run->next_due < due->nr;)
		bytes += due->at[run->next_due++]->size;
	batch->end = run->next_due;
	return batch->end > batch->first;
}

static int run_due(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct run *run = context;
	const struct batch *batch = pl_per_worker(&run->batches, worker);
	int err = 0;

	for (size_t i = batch->first; !err && i < batch->end; i++)
		err = run->pass->record(run->context, worker, run->rec->batch->at[i], diag);
	return err;
}

static int commit(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct run *run = context;

	return run->pass->commit(run->context, worker, diag);
}

static int run_pass(struct run *run, struct pl_work work)
{
	int err;

	work.commit = run->pass->commit ? commit : NULL;
	err = pl_per_worker_alloc(&run->batches);
	err = err ?: pl_work_run(&work, run, run->diag);
	pl_for_each_worker(batch, &run->batches) {
		pl_walk_free(&batch->walk);
		pl_vec_free(&batch->spots);
		pl_vec_free(&batch->by_offset);
		pl_vec_free(&batch->starts);
		pl_buffer_free(&batch->bytes);
	}
	pl_per_worker_free(&run->batches);
	return err;
}

int pl_pass_in_file_order(const struct pl_recording *rec, const struct pl_pass *pass,
			  void *context, struct pl_diag *diag)
{
	struct run run = { .rec = rec, .pass = pass, .context = context, .diag = diag };

	if (rec->batch)
		return run_pass(&run, (struct pl_work){ .claim = claim_due, .run = run_due });
	return run_pass(&run, (struct pl_work){ .claim = claim_chunk, .run = run_chunk });
}

int pl_pass_in_time_order(const struct pl_recording *rec, const struct pl_pass *pass,
			  void *context, struct pl_diag *diag)
{
	struct run run = { .rec = rec, .pass = pass, .context = context, .diag = diag };
	int err;

	if (rec->batch || !pl_evlist_has_sample_ids(&rec->header.evlist) ||
	    !(pl_evlist_sample_types(&rec->header.evlist) & PERF_SAMPLE_TIME))
		return pl_pass_in_file_order(rec, pass, context, diag);
	pl_rounds_start(&run.rounds, rec);
	err = run_pass(&run, (struct pl_work){ .claim = claim_spots, .run = run_spots });
	err = err ?: pl_rounds_check(&run.rounds, diag);
	pl_rounds_free(&run.rounds);
	return err;
}
