// SPDX-License-Identifier: GPL-2.0-only
/*
 * A use's mapping takes the time of its earliest touch and goes just before the
 * first one in the file. It is no newer than the record that it stands beside,
 * so the rounds stay valid, whatever clock the dump has.
 */
#include "util/data/rounds.h"
#include "util/inject/build-ids.h"
#include "util/inject/mappings.h"
#include "util/inject/merge.h"

/* Where and when a process has some mapping of ours. */
struct stretch {
	const struct pl_process *process;
	struct pl_span span;
};

struct merger {
	const struct pl_packing *packing;
	const struct pl_timeline *timeline;
	const struct pl_recording *rec;
	struct pl_edits *edits;
	struct pl_diag *diag;
	struct pl_new_mappings *mappings;
	u64 *offsets;			/* of each use's mapping */
	PL_VEC(struct stretch) stretches;	/* by process and address, apart */
};

/* Moves each use that has no record of its own up to the first record that is later. */
static int place_by_time(struct merger *merger)
{
	const struct pl_table *uses = &merger->packing->uses->table;
	const struct pl_recording *rec = merger->rec;
	PL_SCOPED_VEC(struct pl_keyed, waiting);
	struct pl_record record;
	PL_SCOPED_WALK(walk);
	size_t next = 0;
	int ret = 0;

	for (size_t i = 0; !ret && i < uses->nr; i++) {
		const struct pl_use *use = pl_table_at(uses, i);
		struct pl_keyed entry = { .key = use->time, .value = i };

		merger->offsets[i] = min(use->offset, rec->end);
		if (use->by_time)
			ret = pl_vec_push(&waiting, entry);
	}
	ret = ret ?: pl_sort_keyed(waiting.at, waiting.nr);
	pl_walk_start(&walk, rec->flat, rec->start, rec->end, rec->header.swap);
	while (!ret && next < waiting.nr &&
	       (ret = pl_walk_next(&walk, &record, merger->diag)) > 0) {
		u64 time;

		ret = pl_record_time(rec, &record, &time, merger->diag);
		if (record.type >= PERF_RECORD_USER_TYPE_START)
			continue;
		time = pl_timeline_moment(merger->timeline, time, record.offset).time;
		for (; next < waiting.nr && waiting.at[next].key < time; next++) {
			u64 *offset = &merger->offsets[waiting.at[next].value];

			*offset = min(*offset, record.offset);
		}
	}
	return ret;
}

static int note_stretch(struct merger *merger, const struct pl_use *use)
{
	struct stretch stretch = {
		.process = use->key.process,
		.span = {
			.start = use->key.start,
			.end = use->key.end,
			.from = use->time,
			.until = use->until,
		},
	};
	struct stretch *last = merger->stretches.nr ? pl_vec_last(&merger->stretches) : NULL;

	if (!last || last->process != stretch.process || last->span.end <= stretch.span.start)
		return pl_vec_push(&merger->stretches, stretch);
	last->span.end = max(last->span.end, stretch.span.end);
	last->span.from = min(last->span.from, stretch.span.from);
	last->span.until = max(last->span.until, stretch.span.until);
	return 0;
}

static int insert_uses(struct merger *merger)
{
	const struct pl_table *uses = &merger->packing->uses->table;
	int err;

	merger->offsets = calloc(uses->nr + 1, sizeof(*merger->offsets));
	err = merger->offsets ? place_by_time(merger) : -ENOMEM;
	for (size_t i = 0; !err && i < uses->nr; i++) {
		const struct pl_use *use = pl_table_at(uses, i);
		struct pl_occasion when = {
			.tid = use->tid,
			.time = use->time,
			.offset = merger->offsets[i],
		};

		err = pl_new_mappings_add(merger->mappings, &use->key, use->until, when);
		err = err ?: note_stretch(merger, use);
	}
	return err;
}

static bool hides_code(const struct merger *merger, const struct pl_mapping *mapping)
{
	const struct stretch *all = merger->stretches.at;
	const struct pl_process *process = mapping->process;
	size_t at = pl_bisect(i, merger->stretches.nr, all[i].process->index > process->index ||
			      (all[i].process == process && all[i].span.end > mapping->start));

	for (; at < merger->stretches.nr && all[at].process == process &&
	       all[at].span.start < mapping->end; at++) {
		if (all[at].span.from <= mapping->moment.time &&
		    mapping->moment.time <= all[at].span.until)
			return true;
	}
	return false;
}

/* From the first to the last byte that @mapping changes; empty if it only repeats. */
static struct pl_span find_fresh(const struct pl_mapping *mapping)
{
	struct pl_moment before = mapping->moment;
	struct pl_span fresh = {};

	before.offset--;
	for (u64 addr = mapping->start; addr < mapping->end;) {
		struct pl_span old = PL_WHOLE_SPAN;

		if (!pl_mapping_continues(mapping, pl_process_mapping(mapping->process, addr,
								      before, &old))) {
			fresh.start = fresh.end ? fresh.start : addr;
			fresh.end = min(old.end, mapping->end);
		}
		addr = old.end;
	}
	return fresh;
}

static int cut_down(struct merger *merger, const struct pl_record *record, struct pl_span to)
{
	size_t start = merger->edits->bytes.size;
	const struct pl_event *event;
	struct pl_body body;
	int err = pl_recording_body(merger->rec, record, &event, &body, merger->diag);

	if (err || (to.start == body.mmap.start && to.end - to.start == body.mmap.len))
		return err;
	if (to.end) {
		body.mmap.pgoff += to.start - body.mmap.start;
		body.mmap.start = to.start;
		body.mmap.len = to.end - to.start;
		err = pl_body_encode(&merger->edits->bytes, event ? &event->attr : NULL, &body);
	}
	return err ?: pl_edits_add(merger->edits, record->offset, record->size, start);
}

static int repeat_uses(struct merger *merger, const struct pl_mapping *mapping, struct pl_span over)
{
	struct pl_occasion when = pl_just_after(mapping);
	struct pl_place place;
	int err = 0;

	for (u64 addr = over.start; !err && addr < over.end; addr = place.span.end) {
		const struct pl_use *use;
		struct pl_use_key key;

		pl_timeline_find(merger->timeline, mapping->process, addr, mapping->moment, &place);
		if (!place.function)
			continue;
		key = pl_use_of(mapping->process, when.tid, &place, mapping->moment).key;
		use = pl_table_find(&merger->packing->uses->table, &key);
		if (merger->packing->all || (use && use->time <= when.time))
			err = pl_new_mappings_add(merger->mappings, &key, place.code.until, when);
	}
	return err;
}

/*
 * The kernel reports a whole area again when it grows or its protection changes,
 * and for perf that record would hide our mappings. Keep only what is new in it,
 * and tell perf again of any code that lies even there.
 */
static int uncover(struct merger *merger, const struct pl_mapping *mapping)
{
	u8 bytes[PL_RECORD_SIZE_MAX];
	struct pl_record record;
	struct pl_span fresh;
	int err;

	if (!hides_code(merger, mapping) && !(merger->packing->all && mapping->process->has_map &&
					      mapping->kind == PL_MAPPING_ANON))
		return 0;
	/* What a lost pack had named has a new mapping, so the old one can go. */
	fresh = mapping->is_forgotten ? (struct pl_span){} : find_fresh(mapping);
	err = pl_file_read(merger->rec->flat, bytes, mapping->record_size, mapping->moment.offset,
			   merger->diag);
	if (err)
		return err;
	record = pl_record_at(bytes, mapping->moment.offset, merger->rec->header.swap);
	record.size = mapping->record_size;
	err = cut_down(merger, &record, fresh);
	return err ?: repeat_uses(merger, mapping, fresh);
}

/* Processes that are alike make the same pack, which is listed once. */
static int add_build_ids(struct merger *merger)
{
	struct pl_table seen = { .key_size = sizeof(char *), .entry_size = sizeof(char *) };
	int err = 0;

	pl_vec_for_each(planned, &merger->packing->packs) {
		if (err || pl_table_find(&seen, &(*planned)->path))
			continue;
		err = pl_table_add(&seen, &(*planned)->path) ? 0 : -ENOMEM;
		err = err ?: pl_edits_add_build_id(merger->edits, (*planned)->path,
						   pl_pack_build_id((*planned)->pack),
						   PERF_RECORD_MISC_USER);
	}
	pl_table_free(&seen);
	return err;
}

int pl_merge_packs(const struct pl_packing *packing, bool use_mmap2, struct pl_edits *edits,
		   struct pl_diag *diag)
{
	struct merger merger = {
		.packing = packing,
		.timeline = packing->uses->timeline,
		.rec = packing->uses->timeline->rec,
		.edits = edits,
		.diag = diag,
	};
	int err;

	if (!merger.rec->header.evlist.events.nr)
		return 0;
	edits->bytes.swap = merger.rec->header.swap;
	edits->build_ids.swap = merger.rec->header.swap;
	merger.mappings = pl_new_mappings_new(packing);
	err = merger.mappings ? insert_uses(&merger) : -ENOMEM;
	pl_vec_for_each(mapping, &merger.timeline->mappings) {
		if (!err && mapping->process && mapping->process != &merger.timeline->kernel)
			err = uncover(&merger, mapping);
	}
	err = err ?: pl_new_mappings_write(merger.mappings, use_mmap2, edits);
	err = err ?: add_build_ids(&merger);
	free(merger.offsets);
	pl_vec_free(&merger.stretches);
	pl_new_mappings_free(merger.mappings);
	return err;
}
