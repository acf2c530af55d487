// SPDX-License-Identifier: GPL-2.0-only
#include "util/profile/unwind.h"
#include "util/record/store.h"

static const struct pl_event *event_of(const struct pl_record_store *store,
				       const struct pl_record *record)
{
	return pl_evlist_event_of(store->opened, record) ?: store->opened->events.at[0];
}

/* The pool's items are each a struct pl_build_id, and then the path. */
static int note_build_id(struct pl_record_store *store, const struct pl_mmap *mmap)
{
	PL_SCOPED_BUFFER(item);
	long number;

	pl_put_bytes(&item, &mmap->build_id, sizeof(mmap->build_id));
	pl_put_bytes(&item, mmap->name.data,
		     strnlen((const char *)mmap->name.data, mmap->name.size));
	number = item.failed ? -ENOMEM : pl_pool_add(&store->build_ids, item.data, item.size);
	return min(number, 0);
}

static int note_record(struct pl_record_store *store, const struct pl_record *record)
{
	struct pl_body body;
	int err = 0;

	if (pl_body_decode(record, &event_of(store, record)->attr, false, &body))
		return 0;
	if (body.type == PERF_RECORD_LOST || body.type == PERF_RECORD_LOST_SAMPLES)
		store->nr_lost += body.lost.lost;
	store->nr_throttled += body.type == PERF_RECORD_THROTTLE;
	if (body.type == PERF_RECORD_MMAP2 && body.mmap.build_id.size)
		err = note_build_id(store, &body.mmap);
	if (!err && body.type == PERF_RECORD_MMAP2)
		err = pl_held_files_note(store->files, &body.mmap, &store->writers->start);
	err = err ?: pl_writers_note(store->writers, &body);
	if (!err && store->chains)
		err = pl_chain_maker_note(store->chains, record);
	return err;
}

static int put_unwound(struct pl_record_store *store, struct pl_held_round *round,
		       const struct pl_record *record, struct pl_sample *sample)
{
	const struct pl_claims *claims = pl_chain_maker_claims(store->chains);
	const struct pl_event *event = event_of(store, record);
	struct pl_codec codec = pl_encoder(&round->records);
	u8 cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	int err = pl_chain_maker_unwind(store->chains, event, sample,
					cpumode == PERF_RECORD_MISC_USER);
	size_t start;

	if (err)
		return err;
	start = pl_record_begin(&round->records, record->type, record->misc);
	pl_sample_code(&codec, &store->rec->header.evlist.events.at[event->index]->attr, sample);
	err = pl_record_end(&round->records, start);
	if (err == -E2BIG) {
		round->nr_samples--;
		store->nr_lost++;
		return 0;
	}
	if (!err && claims->nr)
		err = pl_held_round_note_join(round, start, claims);
	return err;
}

static int put_sample(struct pl_record_store *store, struct pl_held_round *round,
		      const struct pl_record *record, struct pl_diag *diag)
{
	const struct pl_event *event = event_of(store, record);
	struct pl_bytes body = {
		.data = record->data + PL_RECORD_HEADER_SIZE,
		.size = record->size - PL_RECORD_HEADER_SIZE,
	};
	struct pl_sample sample;

	if (pl_sample_decode(body, false, &event->attr, &sample))
		return pl_fail_io(diag, "the kernel gave a sample that is too short for its event");
	store->first_time = store->first_time ?: sample.id.time;
	store->last_time = max(store->last_time, sample.id.time);
	pl_writers_count_sample(store->writers, sample.id.pid);
	round->nr_samples++;
	if (pl_event_dumps_stack(event))
		return put_unwound(store, round, record, &sample);
	pl_put_bytes(&round->records, record->data, record->size);
	return 0;
}

static void put_other(struct pl_record_store *store, struct pl_held_round *round,
		      const struct pl_record *record)
{
	struct pl_body body;

	pl_put_bytes(&round->records, record->data, record->size);
	if (record->type == PERF_RECORD_EXIT && store->chains &&
	    !pl_body_decode(record, &event_of(store, record)->attr, false, &body))
		pl_chain_maker_end_thread(store->chains, body.task.tid);
}

static int start_epoch(struct pl_record_store *store, const struct pl_batch *batch,
		       struct pl_diag *diag)
{
	u64 started = pl_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	int err = 0;

	if (!store->chains && (pl_evlist_sample_types(store->opened) & PERF_SAMPLE_STACK_USER)) {
		store->chains = pl_chain_maker_new(store->rec);
		if (!store->chains)
			return -ENOMEM;
	}
	for (size_t i = 0; !err && i < batch->order.nr; i++) {
		struct pl_record record = pl_batch_record(batch, i);

		if (record.type != PERF_RECORD_SAMPLE)
			err = note_record(store, &record);
	}
	/* A mapped file is trusted only if it is older than the recording. */
	clock_gettime(CLOCK_REALTIME, &store->rec->file.stat.st_mtim);
	if (!err && store->chains && batch->order.nr)
		err = pl_chain_maker_advance(store->chains, batch->order.at[0].key, diag);
	store->epoch_cost = pl_clock_ns(CLOCK_THREAD_CPUTIME_ID) - started;
	return err;
}

int pl_record_store_batch(struct pl_record_store *store, const struct pl_batch *batch,
			  struct pl_diag *diag)
{
	struct pl_held_round *round = pl_held_rounds_add(&store->rounds);
	int err = round ? start_epoch(store, batch, diag) : -ENOMEM;

	for (size_t i = 0; !err && i < batch->order.nr; i++) {
		struct pl_record record = pl_batch_record(batch, i);

		if (record.type == PERF_RECORD_SAMPLE)
			err = put_sample(store, round, &record, diag);
		else
			put_other(store, round, &record);
	}
	if (err)
		return err;
	return pl_held_rounds_write(&store->rounds, store->chains, store->output, false, diag);
}

int pl_record_store_flush(struct pl_record_store *store, struct pl_diag *diag)
{
	return pl_held_rounds_write(&store->rounds, store->chains, store->output, true, diag);
}

int pl_record_store_describe(struct pl_record_store *store)
{
	struct pl_env env = { .sample_time = { store->first_time, store->last_time } };
	struct pl_header *header = &store->rec->header;
	int err = pl_header_set_feature(header, HEADER_SAMPLE_TIME, &env);

	pl_vec_for_each(item, &store->build_ids.items) {
		struct pl_build_id_entry entry = {
			.pid = -1,
			.cpumode = PERF_RECORD_MISC_USER,
			.name = (const char *)item->data + sizeof(entry.id),
		};

		memcpy(&entry.id, item->data, sizeof(entry.id));
		err = err ?: pl_header_add_build_id(header, &entry);
	}
	return err;
}

void pl_record_store_free(struct pl_record_store *store)
{
	pl_chain_maker_free(store->chains);
	pl_pool_free(&store->build_ids);
	pl_held_rounds_free(&store->rounds);
	store->chains = NULL;
}
