// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/hist/classes.h"
#include "util/hist/locations.h"

#define SLICE_SIZE 512

/* A place in a file that has no symbol. */
struct unnamed {
	struct unnamed_key {
		const char *object_name;
		u64 place;
	} key;
	u64 ip;		/* of the first frame there */
	bool by_offset;
};

struct worker {
	struct pl_namer namer;
	struct pl_key_reader reader;
	struct pl_value *values;	/* of each frame of the slice */
};

struct finding {
	struct pl_classes *classes;
	const struct pl_profile *profile;
	const struct pl_used_frames *used;
	bool of_callers;
	size_t nr_values;	/* at least one, so that no key is empty */
	struct pl_table unnamed;
	PL_PER_WORKER(struct worker) workers;
};

static struct unnamed_key unnamed_key_of(const struct pl_frame *frame)
{
	return (struct unnamed_key){ .object_name = frame->object->name, .place = frame->place };
}

/*
 * perf shows a sample's own address as an offset in its file, and a caller's as it is. So do we,
 * except where that would give one place several rows: then all of its frames go by the offset.
 */
static int find_unnamed(struct finding *finding)
{
	pl_vec_for_each(id, &finding->used->ids) {
		const struct pl_frame *frame = pl_profile_frame(finding->profile, *id);
		struct unnamed_key key = unnamed_key_of(frame);
		struct unnamed *unnamed;

		if (frame->symbol)
			continue;
		unnamed = pl_table_add(&finding->unnamed, &key);
		if (!unnamed)
			return -ENOMEM;
		unnamed->ip = unnamed->ip ?: frame->ip;
		if (finding->used->is_leaf[*id] || unnamed->ip != frame->ip)
			unnamed->by_offset = true;
	}
	return 0;
}

static bool goes_by_offset(const struct finding *finding, const struct pl_frame *frame)
{
	struct unnamed_key key = unnamed_key_of(frame);
	const struct unnamed *unnamed = frame->symbol ? NULL :
							pl_table_find(&finding->unnamed, &key);

	return !unnamed || unnamed->by_offset;
}

static bool has_row(const struct finding *finding, const struct pl_frame *frame)
{
	if (!finding->of_callers && !finding->used->is_leaf[frame->id])
		return false;
	return pl_profile_takes_frame(finding->profile, frame);
}

static int start_worker(const struct finding *finding, struct worker *worker)
{
	worker->namer.frames = &finding->profile->session->frames;
	worker->reader.options = &finding->profile->options.key_options;
	worker->reader.namer = &worker->namer;
	worker->reader.locations = &finding->classes->locations;
	worker->values = calloc(SLICE_SIZE * finding->nr_values, sizeof(*worker->values));
	return worker->values ? 0 : -ENOMEM;
}

/* Values may take source lines to find, so all cores look for them. */
static int find_values(void *context, unsigned int number, struct pl_slice slice,
		       struct pl_diag *diag)
{
	struct finding *finding = context;
	struct worker *worker = pl_per_worker(&finding->workers, number);
	const struct pl_sort_order *keys = &finding->classes->keys;
	int err = worker->values ? 0 : start_worker(finding, worker);

	for (size_t i = slice.first; !err && i < slice.end; i++) {
		const struct pl_frame *frame = pl_profile_frame(finding->profile,
								finding->used->ids.at[i]);
		struct pl_value *values = worker->values + (i - slice.first) * finding->nr_values;

		if (!has_row(finding, frame)) {
			finding->classes->of_frame[frame->id] = PL_NO_CLASS;
			continue;
		}
		worker->reader.by_offset = goes_by_offset(finding, frame);
		for (size_t key = 0; !err && key < keys->nr; key++) {
			values[key] = (struct pl_value){};
			err = keys->keys[key]->of_frame(&worker->reader, frame, &values[key], diag);
		}
	}
	return err;
}

static int number_classes(void *context, unsigned int number, struct pl_slice slice,
			  struct pl_diag *diag)
{
	struct finding *finding = context;
	const struct pl_value *values = pl_per_worker(&finding->workers, number)->values;
	struct pl_classes *classes = finding->classes;

	for (size_t i = slice.first; values && i < slice.end; i++, values += finding->nr_values) {
		u32 id = finding->used->ids.at[i];
		const void *entry;

		if (classes->of_frame[id] == PL_NO_CLASS)
			continue;
		entry = pl_table_add(&classes->values, values);
		if (!entry)
			return -ENOMEM;
		classes->of_frame[id] = pl_table_number(&classes->values, entry);
		if (classes->firsts.nr < classes->values.nr &&
		    pl_vec_push(&classes->firsts, pl_profile_frame(finding->profile, id)))
			return -ENOMEM;
	}
	return 0;
}

int pl_classes_find(struct pl_classes *classes, const struct pl_profile *profile,
		    const struct pl_used_frames *used, bool of_callers, struct pl_diag *diag)
{
	struct finding finding = {
		.classes = classes,
		.profile = profile,
		.used = used,
		.of_callers = of_callers,
		.unnamed = PL_TABLE(struct unnamed, key),
	};
	const struct pl_loop loop = {
		.nr = used->ids.nr,
		.step = SLICE_SIZE,
		.run = find_values,
		.commit = number_classes,
	};
	int err;

	classes->keys = pl_frame_keys(&profile->options.sort);
	finding.nr_values = max(classes->keys.nr, 1);
	classes->values.key_size = finding.nr_values * sizeof(struct pl_value);
	classes->values.entry_size = classes->values.key_size;
	classes->of_frame = calloc(pl_profile_nr_ids(profile) + 1, sizeof(*classes->of_frame));
	if (!classes->of_frame || pl_per_worker_alloc(&finding.workers))
		return -ENOMEM;
	err = of_callers ? find_unnamed(&finding) : 0;
	if (!err && (pl_sort_order_flags(&classes->keys) & PL_KEY_LOCATIONS))
		err = pl_locations_find(&classes->locations, profile, used, diag);
	err = err ?: pl_loop_run(&loop, &finding, diag);
	pl_for_each_worker(worker, &finding.workers) {
		pl_namer_free(&worker->namer);
		pl_buffer_free(&worker->reader.text);
		free(worker->values);
	}
	pl_per_worker_free(&finding.workers);
	pl_table_free(&finding.unnamed);
	return err;
}

void pl_classes_free(struct pl_classes *classes)
{
	pl_vec_free(&classes->firsts);
	pl_table_free(&classes->values);
	pl_table_free(&classes->locations);
	free(classes->of_frame);
	classes->of_frame = NULL;
}
