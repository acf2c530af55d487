// SPDX-License-Identifier: GPL-2.0-only
/* Writing the header of the file form, in the order that perf record uses. */
#include "util/header/internal.h"

static void put_events(const struct pl_evlist *evlist, struct file_header *front,
		       struct pl_buffer *out)
{
	struct pl_extent ids = { .offset = out->size };
	struct pl_codec codec = pl_encoder(out);
	size_t attr_size = PL_ATTR_SIZE_MIN;

	pl_vec_for_each(event, &evlist->events) {
		pl_put_bytes(out, (*event)->ids.data, 8UL * (*event)->ids.nr);
		attr_size = max(attr_size, (*event)->raw_attr.size);
	}
	front->attr_size = attr_size + EXTENT_SIZE;
	front->attrs = (struct pl_extent){ out->size, front->attr_size * evlist->events.nr };
	pl_vec_for_each(event, &evlist->events) {
		struct pl_bytes raw = (*event)->raw_attr;

		/* A pipe may mix attr sizes; a file cannot. */
		pl_put_bytes(out, raw.data, raw.size);
		pl_put_fill(out, 0, attr_size - raw.size);
		if (raw.size != attr_size)
			pl_patch(out, out->size - attr_size + 4, attr_size, 4);
		ids.size = 8UL * (*event)->ids.nr;
		code_extent(&codec, &ids);
		ids.offset += ids.size;
	}
}

int pl_header_write_front(const struct pl_header *header, u64 data_size, struct pl_buffer *out)
{
	struct file_header front = { .magic = PERF_MAGIC, .size = FILE_HEADER_SIZE };
	struct pl_codec codec;
	size_t size;

	out->swap = header->swap;
	out->size = 0;
	pl_put_fill(out, 0, FILE_HEADER_SIZE);
	put_events(&header->evlist, &front, out);
	if (header->event_types.size) {
		front.event_types = (struct pl_extent){ out->size, header->event_types.size };
		pl_put_bytes(out, header->event_types.data, header->event_types.size);
	}
	pl_put_align(out, 8);
	front.data = (struct pl_extent){ out->size, data_size };
	for (unsigned int id = 0; id < HEADER_FEAT_BITS; id++)
		front.features[id / 64] |= pl_header_has(header, id) ? BIT_ULL(id % 64) : 0;

	size = out->size;
	out->size = 0;
	codec = pl_encoder(out);
	code_file_header(&codec, &front);
	out->size = size;
	return pl_buffer_status(out);
}

int pl_header_write_features_before(const struct pl_header *header, u64 offset, unsigned int last,
				    u64 last_size, struct pl_buffer *out)
{
	struct pl_codec codec = pl_encoder(out);
	u64 others_size = 0, next = offset;
	struct pl_extent extent, tail;

	for (unsigned int id = 0; id < HEADER_FEAT_BITS; id++) {
		if (id == last || pl_header_has(header, id))
			next += EXTENT_SIZE;
		if (id != last && pl_header_has(header, id))
			others_size += header->features[id].data.size;
	}
	tail = (struct pl_extent){ .offset = next + others_size, .size = last_size };
	for (unsigned int id = 0; id < HEADER_FEAT_BITS; id++) {
		if (id == last) {
			code_extent(&codec, &tail);
		} else if (pl_header_has(header, id)) {
			extent.offset = next;
			extent.size = header->features[id].data.size;
			code_extent(&codec, &extent);
			next += extent.size;
		}
	}
	for (unsigned int id = 0; id < HEADER_FEAT_BITS; id++) {
		const struct pl_buffer *data = &header->features[id].data;

		if (id != last && pl_header_has(header, id))
			pl_put_bytes(out, data->data, data->size);
		out->failed |= data->failed;
	}
	return pl_buffer_status(out);
}

int pl_header_write_features(const struct pl_header *header, u64 offset, struct pl_buffer *out)
{
	return pl_header_write_features_before(header, offset, HEADER_FEAT_BITS, 0, out);
}
