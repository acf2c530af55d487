// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/data/pass.h"
#include "util/output/dump/build-id-list.h"
#include "util/output/dump/object.h"
#include "util/sample/describe.h"

struct object {
	const char *name;
	struct pl_build_id id;
};

struct object_list {
	struct object *at;
	size_t nr, capacity;
};

struct hits {
	const struct pl_timeline *timeline;
	bool *sampled;	/* by mapping */
};

static int compare_objects(const void *left, const void *right)
{
	const struct object *a = left, *b = right;

	return strcmp(a->name, b->name) ?: memcmp(a->id.bytes, b->id.bytes, sizeof(a->id.bytes));
}

static int add_object(struct object_list *list, const char *name, struct pl_build_id id)
{
	memset(id.bytes + id.size, 0, sizeof(id.bytes) - id.size);
	return name ? pl_vec_push(list, (struct object){ name, id }) : -ENOMEM;
}

static int mark_hit(void *context, unsigned int worker, const struct pl_record *record,
		    struct pl_diag *diag)
{
	const struct hits *hits = context;
	const struct pl_timeline *timeline = hits->timeline;
	const struct pl_mapping *mapping;
	struct pl_sample sample;
	bool *sampled;
	int err;

	if (record->type != PERF_RECORD_SAMPLE)
		return 0;
	err = pl_recording_sample(timeline->rec, record, NULL, &sample, diag);
	if (err)
		return err;
	mapping = pl_object_at(timeline, record->misc & PERF_RECORD_MISC_CPUMODE_MASK,
			       sample.id.pid, sample.ip,
			       pl_timeline_moment(timeline, sample.id.time, record->offset));
	sampled = mapping ? &hits->sampled[mapping - timeline->mappings.at] : NULL;
	if (sampled && !__atomic_load_n(sampled, __ATOMIC_RELAXED))
		__atomic_store_n(sampled, true, __ATOMIC_RELAXED);
	return 0;
}

/* A mapping's own build id counts before the one that the header has for its name. */
static int find_sampled(const struct pl_timeline *timeline, const struct object_list *known,
			struct pl_pool *names, struct object_list *sampled, struct pl_diag *diag)
{
	static const struct pl_pass pass = { "reading samples", mark_hit };
	bool *marks __autofree = calloc(timeline->mappings.nr + 1, sizeof(*marks));
	struct hits hits = { timeline, marks };
	PL_SCOPED_BUFFER(storage);
	int err = marks ? pl_pass_in_file_order(timeline->rec, &pass, &hits, diag) : -ENOMEM;

	for (size_t i = 0; !err && i < timeline->mappings.nr; i++) {
		struct pl_build_id id = timeline->mappings.at[i].build_id;
		const char *name;
		size_t at;

		if (!marks[i])
			continue;
		name = pl_object_name(&timeline->mappings.at[i], &storage);
		at = pl_bisect(j, known->nr, strcmp(known->at[j].name, name) >= 0);
		if (!id.size && at < known->nr && !strcmp(known->at[at].name, name))
			id = known->at[at].id;
		err = add_object(sampled, pl_pool_string(names, name, strlen(name)), id);
	}
	pl_vec_sort(sampled, compare_objects);
	return err ?: pl_buffer_status(&storage);
}

static int find_known(struct pl_recording *rec, struct object_list *known, struct pl_diag *diag)
{
	const struct pl_feature *feature = &rec->header.features[HEADER_BUILD_ID];
	struct pl_build_id_entry entry;
	size_t position = 0;
	int err;

	while (pl_header_next_build_id(&rec->header, &position, &entry)) {
		if (add_object(known, entry.name, entry.id))
			return -ENOMEM;
	}
	pl_vec_sort(known, compare_objects);
	if (feature->data.size - position < PL_RECORD_HEADER_SIZE)
		return 0;
	err = pl_fail_damage_at(diag, rec->file.path, feature->offset + position,
				"the list of build ids is damaged; copy the file again, or record again");
	return pl_header_note_damage(&rec->header, err, diag);
}

static int put_objects(const struct object_list *list, struct pl_buffer *out)
{
	pl_vec_for_each(object, list) {
		size_t start = out->size;

		if (object > list->at && !compare_objects(object - 1, object))
			continue;
		pl_put_build_id(out, &object->id);
		pl_pad(out, start, -2 * PL_BUILD_ID_SIZE);
		pl_putc(out, ' ');
		pl_puts_safe(out, object->name);
		pl_putc(out, '\n');
	}
	return pl_buffer_status(out);
}

int pl_list_build_ids(struct pl_recording *rec, bool only_sampled, struct pl_buffer *out,
		      struct pl_diag *diag)
{
	struct object_list known __cleanup(pl_free_pointer) = {};
	struct object_list sampled __cleanup(pl_free_pointer) = {};
	struct pl_pool names __cleanup(pl_pool_free) = {};
	const struct pl_header *header = &rec->header;
	PL_SCOPED_TIMELINE(timeline);
	int err;

	/* A trace hits files that no sample names. Without a list, the samples must make one. */
	if (!header->is_pipe && pl_header_has(header, HEADER_BUILD_ID) &&
	    (!only_sampled || pl_header_has(header, HEADER_AUXTRACE)))
		return find_known(rec, &known, diag) ?: put_objects(&known, out);
	err = pl_timeline_build(&timeline, rec, NULL, NULL, diag);
	err = err ?: find_known(rec, &known, diag);
	err = err ?: find_sampled(&timeline, &known, &names, &sampled, diag);
	return err ?: put_objects(&sampled, out);
}
