// SPDX-License-Identifier: GPL-2.0-only
#include "util/inject/mappings.h"

#define ANONYMOUS	"//anon"
/* No process has anything in its first page. */
#define UNUSED_BYTE	0x10

/* The start of a pack, at one address of one process. */
struct anchor {
	struct anchor_key {
		const struct pl_process *process;
		const struct pl_planned_pack *pack;
		u64 start;
	} key;
	u64 from, until;	/* when its functions are in use */
	bool is_mapped;
};

struct entry {
	enum entry_kind {
		USE,
		ANCHOR,		/* a head, again, after the process has mapped memory over it */
		OTHER_FILE,	/* a mapping of the process's own, which is not written */
	} kind;
	bool maps_anchor, clears_anchor;
	u8 release_offset;	/* if not 0, the pack's byte there is mapped at UNUSED_BYTE first */
	u32 anchor;		/* its number, plus one; or 0 */
	const struct pl_process *process;
	struct pl_occasion when;
	const char *path;
	u64 start, end, pgoff;
};

struct pl_new_mappings {
	const struct pl_packing *packing;
	const struct pl_timeline *timeline;
	PL_VEC(struct entry) entries;
	struct pl_table anchors;
};

/* What hotspot remembers of a process. */
struct memory {
	const struct anchor *anchor;
	u8 release_offset;
};

struct writer {
	const struct pl_timeline *timeline;
	struct pl_edits *edits;
	bool use_mmap2;
	struct pl_buffer name;
};

struct pl_new_mappings *pl_new_mappings_new(const struct pl_packing *packing)
{
	struct pl_new_mappings *mappings = malloc(sizeof(*mappings));

	if (mappings)
		*mappings = (struct pl_new_mappings){
			.packing = packing,
			.timeline = packing->uses->timeline,
			.anchors = PL_TABLE(struct anchor, key),
		};
	return mappings;
}

void pl_new_mappings_free(struct pl_new_mappings *mappings)
{
	if (!mappings)
		return;
	pl_vec_free(&mappings->entries);
	pl_table_free(&mappings->anchors);
	free(mappings);
}

static u64 anchor_end(const struct anchor *anchor)
{
	return anchor->key.start + max(anchor->key.pack->head_size, 1);
}

static int note_anchor(struct pl_new_mappings *mappings, struct entry *entry,
		       const struct pl_packed *packed, u64 until)
{
	struct anchor_key key = {
		.process = entry->process,
		.pack = packed->pack,
		.start = packed->anchor,
	};
	size_t nr = mappings->anchors.nr;
	struct anchor *anchor = pl_table_add(&mappings->anchors, &key);

	if (!anchor)
		return -ENOMEM;
	if (mappings->anchors.nr > nr || entry->when.time < anchor->from)
		anchor->from = entry->when.time;
	anchor->until = max(anchor->until, until);
	entry->anchor = pl_table_number(&mappings->anchors, anchor) + 1;
	return 0;
}

int pl_new_mappings_add(struct pl_new_mappings *mappings, const struct pl_use_key *use, u64 until,
			struct pl_occasion when)
{
	struct entry entry = {
		.kind = USE,
		.process = use->process,
		.when = when,
		.path = ANONYMOUS,
		.start = use->start,
		.end = use->end,
	};

	if (use->function) {
		struct pl_packed packed = pl_packing_find(mappings->packing, use->process,
							  use->function);

		if (!packed.pack)
			return 0;
		entry.path = packed.pack->path;
		entry.pgoff = packed.offset + (use->start - use->function->addr);
		if (packed.anchor && note_anchor(mappings, &entry, &packed, until))
			return -ENOMEM;
	}
	return pl_vec_push(&mappings->entries, entry);
}

static int compare_anchors(const void *left, const void *right)
{
	const struct anchor *a = *(struct anchor *const *)left, *b = *(struct anchor *const *)right;
	int order = cmp_int(a->key.process->index, b->key.process->index);

	order = order ?: cmp_int(a->key.start, b->key.start);
	return order ?: cmp_int(a, b);
}

/* @heads is sorted. Heads that share their start take turns, and others do not overlap. */
static int restore_heads(struct pl_new_mappings *mappings, struct anchor **heads, size_t nr,
			 const struct pl_mapping *mapping)
{
	const struct pl_process *process = mapping->process;
	size_t at = pl_bisect(i, nr, heads[i]->key.process->index > process->index ||
			      (heads[i]->key.process == process &&
			       heads[i]->key.start >= mapping->end));
	u64 lowest = 0;

	while (at-- && heads[at]->key.process == process && heads[at]->key.start >= lowest) {
		const struct anchor *head = heads[at];
		struct entry entry = {
			.kind = ANCHOR,
			.anchor = pl_table_number(&mappings->anchors, head) + 1,
			.process = process,
			.when = pl_just_after(mapping),
		};

		if (head->key.start <= mapping->start)
			lowest = head->key.start;
		if (anchor_end(head) > mapping->start && head->from <= entry.when.time &&
		    entry.when.time < head->until && pl_vec_push(&mappings->entries, entry))
			return -ENOMEM;
	}
	return 0;
}

/* A head lies in no file, but anonymous memory may be mapped over it at any time. */
static int note_own_mappings(struct pl_new_mappings *mappings)
{
	size_t nr_processes = mappings->timeline->processes.nr;
	bool *has_anchor __autofree = calloc(nr_processes + 1, sizeof(*has_anchor));
	PL_SCOPED_VEC(struct anchor *, heads);
	int err = has_anchor ? 0 : -ENOMEM;

	pl_table_for_each(struct anchor, anchor, &mappings->anchors) {
		if (err)
			return err;
		has_anchor[anchor->key.process->index] = true;
		if (anchor->key.pack->head_size)
			err = pl_vec_push(&heads, anchor);
	}
	pl_vec_sort(&heads, compare_anchors);
	pl_vec_for_each(mapping, &mappings->timeline->mappings) {
		struct entry entry = {
			.kind = OTHER_FILE,
			.process = mapping->process,
			.when.time = mapping->moment.time,
			.when.offset = mapping->moment.offset + 1,
		};

		if (err || !mapping->process || mapping->process->index >= nr_processes ||
		    !has_anchor[mapping->process->index])
			continue;
		if (mapping->kind == PL_MAPPING_ANON)
			err = restore_heads(mappings, heads.at, heads.nr, mapping);
		else
			err = pl_vec_push(&mappings->entries, entry);
	}
	return err;
}

static u64 offset_key(const struct entry *entry)
{
	return entry->when.offset;
}

static u64 time_key(const struct entry *entry)
{
	return entry->when.time;
}

/*
 * hotspot counts a mapping from the last anchor that the process mapped, and forgets that one when
 * another file is mapped. It takes a second anchor above the first for part of the same load,
 * unless a later byte of the file is first mapped below both. It also ignores a mapping that
 * changes nothing, so an anchor that is there already is first covered with anonymous memory.
 */
static void decide_anchor(struct entry *entry, struct anchor *anchor, struct memory *memory)
{
	const struct anchor *last = memory->anchor;

	if (!anchor) {
		/* Anonymous memory changes nothing, and other files end the load. */
		if (entry->kind == OTHER_FILE || entry->pgoff)
			memory->anchor = NULL;
		return;
	}
	if (anchor == last && entry->kind != ANCHOR)
		return;
	if (last && last->key.pack == anchor->key.pack && last->key.start < anchor->key.start) {
		memory->release_offset = memory->release_offset == 1 ? 2 : 1;
		entry->release_offset = memory->release_offset;
	}
	entry->maps_anchor = true;
	entry->clears_anchor = anchor->is_mapped;
	anchor->is_mapped = true;
	memory->anchor = anchor;
}

static int decide_anchors(struct pl_new_mappings *mappings)
{
	/* The sort is stable, so the last key counts most. */
	static u64 (*const keys[])(const struct entry *) = { offset_key, time_key };
	size_t nr_processes = mappings->timeline->processes.nr;
	struct memory *memories __autofree = calloc(nr_processes, sizeof(*memories));
	size_t nr = mappings->entries.nr;
	struct pl_keyed *order __autofree = calloc(nr, sizeof(*order));

	if (!memories || !order)
		return -ENOMEM;
	for (size_t k = 0; k < ARRAY_SIZE(keys); k++) {
		for (size_t i = 0; i < nr; i++) {
			order[i].value = k ? order[i].value : i;
			order[i].key = keys[k](&mappings->entries.at[order[i].value]);
		}
		if (pl_sort_keyed(order, nr))
			return -ENOMEM;
	}
	for (size_t i = 0; i < nr; i++) {
		struct entry *entry = &mappings->entries.at[order[i].value];
		struct anchor *anchor = NULL;

		if (entry->anchor)
			anchor = pl_table_at(&mappings->anchors, entry->anchor - 1);
		decide_anchor(entry, anchor, &memories[entry->process->index]);
	}
	return 0;
}

static int write_mapping(struct writer *writer, const struct entry *entry, bool is_code)
{
	const struct pl_event *event = writer->timeline->rec->header.evlist.events.at[0];
	u64 id = event->ids.nr ? pl_word(&event->ids, 0) : 0;
	size_t start = writer->edits->bytes.size;
	struct pl_body body = {
		.type = writer->use_mmap2 ? PERF_RECORD_MMAP2 : PERF_RECORD_MMAP,
		.misc = PERF_RECORD_MISC_USER | (is_code ? 0 : PERF_RECORD_MISC_MMAP_DATA),
		.mmap = {
			.pid = entry->process->pid,
			.tid = entry->when.tid,
			.start = entry->start,
			.len = entry->end - entry->start,
			.pgoff = entry->pgoff,
			.prot = PERF_PROT_READ | (is_code ? PERF_PROT_EXEC : 0),
			.flags = PERF_MAP_PRIVATE,
			.name = pl_record_pad_name(&writer->name, entry->path),
		},
		.id = {
			.pid = entry->process->pid,
			.tid = entry->when.tid,
			.time = writer->timeline->is_timed ? entry->when.time : 0,
			.id = id,
			.identifier = id,
			.stream_id = id,
		},
	};
	int err = pl_buffer_status(&writer->name);

	err = err ?: pl_body_encode(&writer->edits->bytes, &event->attr, &body);
	return err ?: pl_edits_add(writer->edits, entry->when.offset, 0, start);
}

static int write_anchor(struct writer *writer, const struct entry *before,
			const struct anchor *anchor)
{
	struct entry entry = {
		.process = before->process,
		.when = before->when,
		.path = anchor->key.pack->path,
		.start = UNUSED_BYTE,
		.end = UNUSED_BYTE + 1,
		.pgoff = before->release_offset,
	};
	int err = before->release_offset ? write_mapping(writer, &entry, false) : 0;

	entry.path = ANONYMOUS;
	entry.start = anchor->key.start;
	entry.end = anchor_end(anchor);
	entry.pgoff = 0;
	if (!err && before->clears_anchor)
		err = write_mapping(writer, &entry, false);
	entry.path = anchor->key.pack->path;
	return err ?: write_mapping(writer, &entry, false);
}

int pl_new_mappings_write(struct pl_new_mappings *mappings, bool use_mmap2, struct pl_edits *edits)
{
	struct writer writer = {
		.timeline = mappings->timeline,
		.edits = edits,
		.use_mmap2 = use_mmap2,
	};
	int err = 0;

	if (mappings->anchors.nr) {
		err = note_own_mappings(mappings);
		err = err ?: decide_anchors(mappings);
	}
	pl_vec_for_each(entry, &mappings->entries) {
		if (!err && entry->maps_anchor)
			err = write_anchor(&writer, entry,
					   pl_table_at(&mappings->anchors, entry->anchor - 1));
		if (!err && entry->kind == USE)
			err = write_mapping(&writer, entry, true);
	}
	pl_buffer_free(&writer.name);
	return err;
}
