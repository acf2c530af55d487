// SPDX-License-Identifier: GPL-2.0-only
#include "util/header/header.h"

void pl_header_free(struct pl_header *header)
{
	for (int id = 0; id < HEADER_FEAT_BITS; id++)
		pl_header_drop_feature(header, id);
	pl_buffer_free(&header->event_types);
	pl_evlist_free(&header->evlist);
	free(header->damage);
	header->damage = NULL;
}

int pl_header_note_damage(struct pl_header *header, int err, const struct pl_diag *diag)
{
	if (!pl_is_bad_input(err))
		return err;
	if (!header->damage)
		header->damage = strdup(diag->error.text);
	return header->damage ? 0 : -ENOMEM;
}

struct pl_buffer *pl_header_extend_feature(struct pl_header *header, unsigned int id)
{
	header->features[id].present = true;
	header->features[id].data.swap = header->swap;
	return &header->features[id].data;
}

bool pl_header_next_build_id(const struct pl_header *header, size_t *position,
			     struct pl_build_id_entry *entry)
{
	const struct pl_buffer *data = &header->features[HEADER_BUILD_ID].data;
	struct pl_record record;
	struct pl_body body;

	if (data->size - *position < PL_RECORD_HEADER_SIZE)
		return false;
	record = pl_record_at(data->data + *position, 0, header->swap);
	record.type = PERF_RECORD_HEADER_BUILD_ID;
	if (record.size < PL_RECORD_HEADER_SIZE || record.size > data->size - *position ||
	    pl_body_decode(&record, NULL, header->swap, &body) ||
	    !memchr(body.build_id.name.data, 0, body.build_id.name.size))
		return false;
	*entry = (struct pl_build_id_entry){
		.pid = body.build_id.pid,
		.cpumode = record.misc & PERF_RECORD_MISC_CPUMODE_MASK,
		.id = body.build_id.id,
		.name = (const char *)body.build_id.name.data,
	};
	if (!(record.misc & PERF_RECORD_MISC_BUILD_ID_SIZE) || entry->id.size > PL_BUILD_ID_SIZE)
		entry->id.size = PL_BUILD_ID_SIZE;
	*position += record.size;
	return true;
}

int pl_header_add_build_id(struct pl_header *header, const struct pl_build_id_entry *entry)
{
	struct pl_body body = {
		.type = PERF_RECORD_HEADER_BUILD_ID,
		.misc = entry->cpumode | PERF_RECORD_MISC_BUILD_ID_SIZE,
		.build_id = { .pid = entry->pid, .id = entry->id },
	};
	PL_SCOPED_BUFFER(name);

	/* perf pads these names to 64 bytes. */
	pl_put_string(&name, entry->name);
	pl_put_align(&name, 64);
	if (name.failed)
		return -ENOMEM;
	body.build_id.name = pl_buffer_bytes(&name);
	return pl_body_encode(pl_header_extend_feature(header, HEADER_BUILD_ID), NULL, &body);
}

int pl_header_add_event(struct pl_header *header, struct pl_bytes attr, struct pl_words ids,
			const char *path, u64 offset, struct pl_diag *diag)
{
	if (header->evlist.events.nr == PL_MAX_EVENTS)
		return pl_fail_limit_at(diag, path, offset,
					"more events than the limit of %d; record fewer at a time",
					PL_MAX_EVENTS);
	return pl_evlist_add(&header->evlist, attr, ids);
}
