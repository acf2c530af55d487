// SPDX-License-Identifier: GPL-2.0-only
/* The first pass: finds the records, cuts them into chunks, and takes in those of the header. */
#include "util/base/sweep.h"
#include "util/base/warnings.h"
#include "util/data/internal.h"

#define CHUNK_SIZE (256 * 1024)

struct scan {
	struct pl_recording *rec;
	pl_visit_fn visit;
	void *context;
	struct pl_diag *diag;
	struct pl_walk walk;
	u64 good;		/* the end of the last record that was taken in */
	u64 next_chunk;
	int status;		/* 1 while there is more; then 0, or an error */
	bool must_flatten;	/* from ->good on */
	bool met_payload;
};

static int note_landmark(struct pl_recording *rec, const struct pl_record *record,
			 struct pl_diag *diag)
{
	struct pl_landmark landmark = {
		.offset = record->offset,
		.size = record->size + record->payload_size,
		.type = record->type,
		.record_size = record->size,
	};
	struct pl_body body;

	if (record->type == PERF_RECORD_AUXTRACE_INFO &&
	    !pl_body_decode(record, NULL, rec->header.swap, &body))
		rec->aux_type = body.auxtrace_info.type;
	if (rec->header.is_pipe && pl_is_header_record(record->type)) {
		int err = record->offset < rec->absorbed ? 0 :
			  pl_header_absorb(&rec->header, record, rec->flat, diag);

		if (err)
			return err;
	} else if (record->type == PERF_RECORD_HEADER_TRACING_DATA ||
		   record->type == SIMPLEPERF_RECORD_TRACING_DATA) {
		int err = pl_header_has_tracing_data(&rec->header) ? 0 :
			  pl_header_read_tracing_record(&rec->header, record, rec->flat, diag);

		if (err)
			return err;
	} else if (!pl_record_is_compressed(record->type) && record->type != PERF_RECORD_AUXTRACE) {
		return pl_header_update_events(&rec->header, record);
	}
	return pl_vec_push(&rec->landmarks, landmark);
}

static int start_chunk(struct scan *scan, u64 offset)
{
	scan->next_chunk = offset + CHUNK_SIZE;
	pl_progress(scan->diag, "reading", offset, scan->rec->end);
	return pl_vec_push(&scan->rec->chunks, offset);
}

/* 1 to go on. */
static int take_other(struct scan *scan, const struct pl_record *record)
{
	struct pl_recording *rec = scan->rec;
	int err;

	scan->must_flatten = pl_needs_flattening(record->type) && rec->flat == &rec->file;
	if (scan->must_flatten)
		return 0;
	scan->met_payload |= record->payload_size > CHUNK_SIZE;
	pl_header_infer_arch_from(&rec->header, record);
	err = note_landmark(rec, record, scan->diag);
	if (!err && scan->visit)
		err = scan->visit(scan->context, record, scan->diag);
	return err ?: 1;
}

static bool scan_until(void *context, u64 end)
{
	struct scan *scan = context;
	int status = scan->status;
	struct pl_record record;
	u64 nr_samples = 0;

	while (status > 0 && scan->walk.offset < end) {
		status = pl_walk_next(&scan->walk, &record, scan->diag);
		if (status <= 0)
			break;
		if (unlikely(record.offset >= scan->next_chunk) && start_chunk(scan, record.offset))
			status = -ENOMEM;
		else if (likely(record.type == PERF_RECORD_SAMPLE))
			nr_samples++;
		else
			status = take_other(scan, &record);
		if (status > 0)
			scan->good = scan->walk.offset;
	}
	scan->rec->nr_samples += nr_samples;
	scan->status = status;
	/* Reading ahead is a waste where the walk leaps over trace data. */
	return status > 0 && !scan->met_payload;
}

static void scan_rest(struct scan *scan)
{
	const struct pl_recording *rec = scan->rec;

	scan->status = 1;
	pl_walk_start(&scan->walk, rec->flat, scan->good, rec->end, rec->header.swap);
	scan->walk.finds_text = rec->header.is_pipe && rec->flat == &rec->file;
	pl_window_sweep(&scan->walk.window, scan->good, scan_until, scan);
	scan_until(scan, UINT64_MAX);
}

static void warn_of_unknown_arch(const struct pl_recording *rec, struct pl_diag *diag)
{
	u64 types = pl_evlist_sample_types(&rec->header.evlist);

	if (!rec->header.env.arch && (types & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR)))
		pl_warn(diag, PL_WARN_ARCH_UNKNOWN,
			"%s: nothing in the recording tells its architecture, so its registers have no names; record to a file, or with a newer perf",
			rec->file.path);
}

int pl_recording_scan(struct pl_recording *rec, pl_visit_fn visit, void *context,
		      struct pl_diag *diag)
{
	struct scan scan = {
		.rec = rec,
		.visit = visit,
		.context = context,
		.diag = diag,
		.good = rec->start,
	};
	int err = 0;

	pl_header_infer_arch(&rec->header);
	if (!rec->is_dir)
		scan_rest(&scan);
	if (rec->is_dir || scan.must_flatten) {
		err = pl_recording_flatten(rec, diag);
		if (!err)
			scan_rest(&scan);
	}
	if (!err) {
		rec->end = scan.good;
		err = pl_recording_note_damage(rec, &scan.walk, scan.status, diag) ?:
		      pl_vec_push(&rec->chunks, scan.good);
	}
	pl_header_settle_events(&rec->header);
	warn_of_unknown_arch(rec, diag);
	pl_walk_free(&scan.walk);
	return err;
}
