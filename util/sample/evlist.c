// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/evlist.h"

struct id_entry {
	u64 id;
	const struct pl_event *event;
};

struct pl_id_index {
	struct pl_table by_id;
	int id_pos;		/* of a sample's id, in words from its start; or -1 */
	int trailer_pos;	/* of another record's id, in words from its end; or -1 */
	bool ambiguous;		/* the events do not agree on how to tell their samples apart */
};

static int id_position(u64 type)
{
	if (type & PERF_SAMPLE_IDENTIFIER)
		return 0;
	if (!(type & PERF_SAMPLE_ID))
		return -1;
	return __builtin_popcountll(type & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
					    PERF_SAMPLE_ADDR));
}

static int trailer_id_position(const struct pl_attr *attr)
{
	u64 type = attr->sample_type;

	if (!pl_attr_has(attr, PL_ATTR_SAMPLE_ID_ALL) || id_position(type) < 0)
		return -1;
	if (type & PERF_SAMPLE_IDENTIFIER)
		return 1;
	return 1 + __builtin_popcountll(type & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
}

int pl_evlist_add_id(struct pl_evlist *evlist, u64 id, const struct pl_event *event)
{
	struct id_entry *entry = pl_table_add(&evlist->index->by_id, &id);

	if (!entry)
		return -ENOMEM;
	entry->event = event;
	return 0;
}

int pl_evlist_add(struct pl_evlist *evlist, struct pl_bytes raw_attr, struct pl_words ids)
{
	size_t ids_size = 8UL * ids.nr;
	struct pl_event *event;
	struct pl_codec codec;
	int err = 0;
	u8 *copy;

	if (raw_attr.size < PL_ATTR_SIZE_MIN)
		return -EBADMSG;
	evlist->index = evlist->index ?: calloc(1, sizeof(*evlist->index));
	if (!evlist->index)
		return -ENOMEM;
	event = calloc(1, sizeof(*event) + raw_attr.size + ids_size);
	if (!event || pl_vec_push(&evlist->events, event)) {
		free(event);
		return -ENOMEM;
	}
	copy = (u8 *)(event + 1);
	memcpy(copy, raw_attr.data, raw_attr.size);
	if (ids.nr)
		memcpy(copy + raw_attr.size, ids.data, ids_size);
	event->index = evlist->events.nr - 1;
	event->raw_attr = (struct pl_bytes){ copy, raw_attr.size };
	event->ids = (struct pl_words){
		.data = copy + raw_attr.size,
		.nr = ids.nr,
		.swap = ids.swap,
	};
	codec = pl_decoder(copy, raw_attr.size, evlist->swap);
	pl_attr_code(&codec, &event->attr, raw_attr.size);

	if (!event->index) {
		evlist->index->by_id = PL_TABLE(struct id_entry, id);
		evlist->index->id_pos = id_position(event->attr.sample_type);
		evlist->index->trailer_pos = trailer_id_position(&event->attr);
	} else if (id_position(event->attr.sample_type) != evlist->index->id_pos ||
		   (evlist->index->id_pos < 0 &&
		    event->attr.sample_type != evlist->events.at[0]->attr.sample_type)) {
		evlist->index->ambiguous = true;
	}
	for (u32 i = 0; !err && i < ids.nr; i++)
		err = pl_evlist_add_id(evlist, pl_word(&ids, i), event);
	return err;
}

void pl_evlist_free(struct pl_evlist *evlist)
{
	pl_vec_for_each(event, &evlist->events) {
		free((*event)->name);
		free(*event);
	}
	pl_vec_free(&evlist->events);
	if (evlist->index)
		pl_table_free(&evlist->index->by_id);
	free(evlist->index);
	evlist->index = NULL;
}

const struct pl_event *pl_evlist_by_id(const struct pl_evlist *evlist, u64 id)
{
	const struct id_entry *entry = NULL;

	if (evlist->index)
		entry = pl_table_find(&evlist->index->by_id, &id);
	return entry ? entry->event : NULL;
}

const struct pl_event *__pl_evlist_event_of(const struct pl_evlist *evlist,
					    const struct pl_record *record)
{
	bool is_sample = record->type == PERF_RECORD_SAMPLE;
	size_t size = record->size - PL_RECORD_HEADER_SIZE;
	const struct pl_event *first, *event;
	int pos;
	u64 id;

	if (!evlist->events.nr || (is_sample && evlist->index->ambiguous))
		return NULL;
	first = evlist->events.at[0];
	pos = is_sample ? evlist->index->id_pos : evlist->index->trailer_pos;
	/* Decoding says better than we could what a short record lacks. */
	if (pos < 0 || size < 8UL * (pos + is_sample))
		return first;

	id = pl_load64(is_sample ? record->data + PL_RECORD_HEADER_SIZE + 8L * pos :
				   record->data + record->size - 8L * pos, evlist->swap);
	event = pl_evlist_by_id(evlist, id);
	/* perf gives the records that it makes up the id 0, or leaves it unset. */
	return !event && (!id || !is_sample) ? first : event;
}

u64 pl_evlist_sample_types(const struct pl_evlist *evlist)
{
	u64 types = 0;

	pl_vec_for_each(event, &evlist->events)
		types |= (*event)->attr.sample_type;
	return types;
}

bool pl_evlist_is_timed(const struct pl_evlist *evlist)
{
	pl_vec_for_each(event, &evlist->events) {
		const struct pl_attr *attr = &(*event)->attr;

		if (!pl_attr_has(attr, PL_ATTR_SAMPLE_ID_ALL) ||
		    !(attr->sample_type & PERF_SAMPLE_TIME))
			return false;
	}
	return evlist->events.nr;
}
