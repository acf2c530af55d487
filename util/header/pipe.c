// SPDX-License-Identifier: GPL-2.0-only
/* The header of the pipe form: the same things as records. */
#include "util/base/warnings.h"
#include "util/header/internal.h"

/* What perf 6.12 knows. It stops at any other feature in a pipe, but not in a file. */
#define FEATURE_END_6_12	HEADER_CPU_DOMAIN_INFO
#define ATTR_SIZE_6_12		136

static int absorb_attr(struct pl_header *header, const struct pl_record *record,
		       const char *path, struct pl_diag *diag)
{
	const u8 *attr = record->data + PL_RECORD_HEADER_SIZE;
	size_t left = record->size - PL_RECORD_HEADER_SIZE;
	size_t size = left < PL_ATTR_SIZE_MIN ? 0 : pl_attr_claimed_size(attr, header->swap);
	struct pl_words ids;

	if (size < PL_ATTR_SIZE_MIN || size > left || size > PL_ATTR_SIZE_MAX)
		return pl_fail_damage_at(diag, path, record->offset,
					 "impossible attr size %zu in an ATTR record of %u bytes; record again",
					 size, record->size);
	ids = (struct pl_words){
		.data = attr + size,
		.nr = (left - size) / 8,
		.swap = header->swap,
	};
	return pl_header_add_event(header, (struct pl_bytes){ attr, size }, ids, path,
				   record->offset, diag);
}

static int absorb_feature(struct pl_header *header, const struct pl_record *record,
			  const char *path, struct pl_diag *diag)
{
	struct pl_buffer *data;
	struct pl_body body;

	if (pl_body_decode(record, NULL, header->swap, &body) ||
	    (body.feature.id >= HEADER_FEAT_BITS && body.feature.data.size))
		return pl_fail_damage_at(diag, path, record->offset,
					 "a FEATURE record has no valid feature number; record again");
	/* An empty record ends the features. */
	if (!body.feature.data.size && !pl_feature_is_flag(body.feature.id))
		return 0;
	header->features[body.feature.id].offset = record->offset + record->size -
						   body.feature.data.size;
	data = pl_header_extend_feature(header, body.feature.id);
	data->size = 0;
	pl_put_bytes(data, body.feature.data.data, body.feature.data.size);
	return pl_header_decode_feature(header, body.feature.id) ?: pl_buffer_status(data);
}

int pl_header_read_tracing_record(struct pl_header *header, const struct pl_record *record,
				  const struct pl_file *file, struct pl_diag *diag)
{
	struct pl_feature *feature = &header->features[HEADER_TRACING_DATA];
	u64 start = record->offset + record->size, size = record->payload_size;
	struct pl_body body;
	int err;

	if (pl_body_decode(record, NULL, header->swap, &body))
		return pl_fail_damage_at(diag, file->path, record->offset,
					 "a record of tracing data has no room for its size; record again");
	/* perf's data follows the record; simpleperf's starts inside it. */
	if (!size || record->type == SIMPLEPERF_RECORD_TRACING_DATA) {
		start -= body.tail.size;
		size = min(size + body.tail.size, body.tracing_data_size);
	}
	if (size > PL_MAX_SECTION_SIZE)
		return pl_fail_limit_at(diag, file->path, record->offset,
					"the tracing data is larger than the limit of 1 GiB; record again");
	feature->offset = start;
	feature->data.size = 0;
	err = pl_file_read_into(file, &feature->data, size, start, diag);
	if (err)
		feature->data.size = 0;
	return pl_header_decode_feature(header, HEADER_TRACING_DATA) ?: err;
}

int pl_header_absorb(struct pl_header *header, const struct pl_record *record,
		     const struct pl_file *file, struct pl_diag *diag)
{
	size_t size = record->size - PL_RECORD_HEADER_SIZE;
	struct pl_buffer *to = &header->event_types;

	switch (record->type) {
	case PERF_RECORD_HEADER_ATTR:
		return absorb_attr(header, record, file->path, diag);
	case PERF_RECORD_HEADER_FEATURE:
		return absorb_feature(header, record, file->path, diag);
	case PERF_RECORD_HEADER_TRACING_DATA:
		pl_header_extend_feature(header, HEADER_TRACING_DATA);
		return pl_header_read_tracing_record(header, record, file, diag);
	case PERF_RECORD_HEADER_BUILD_ID:
		to = pl_header_extend_feature(header, HEADER_BUILD_ID);
		pl_put_bytes(to, record->data, record->size);
		break;
	default:
		/* An event type; a pipe leaves out the unused end of its name. */
		size = min(size, EVENT_TYPE_SIZE);
		pl_put_bytes(to, record->data + PL_RECORD_HEADER_SIZE, size);
		pl_put_fill(to, 0, EVENT_TYPE_SIZE - size);
	}
	return pl_buffer_status(to);
}

void pl_header_write_pipe_magic(struct pl_buffer *out)
{
	struct file_header front = { .magic = PERF_MAGIC, .size = PIPE_HEADER_SIZE };
	struct pl_codec codec = pl_encoder(out);

	code_file_header(&codec, &front);
}

static int put_attr(const struct pl_event *event, struct pl_buffer *out, struct pl_diag *diag)
{
	size_t start = pl_record_begin(out, PERF_RECORD_HEADER_ATTR, 0);
	int err;

	pl_put_bytes(out, event->raw_attr.data, event->raw_attr.size);
	/* Only its own size field tells a pipe's reader where the attr ends. */
	pl_patch(out, start + PL_RECORD_HEADER_SIZE + 4, event->raw_attr.size, 4);
	pl_put_bytes(out, event->ids.data, 8UL * event->ids.nr);
	err = pl_record_end(out, start);
	if (err == -E2BIG)
		return pl_fail_limit(diag,
				     "event %u has %u ids, too many for a pipe; write a file with -o",
				     event->index, event->ids.nr);
	return err;
}

static int put_feature(struct pl_buffer *out, unsigned int id, struct pl_bytes data)
{
	struct pl_body body = { .type = PERF_RECORD_HEADER_FEATURE, .feature = { id, data } };

	return pl_body_encode(out, NULL, &body);
}

/* perf passes over a feature that it cannot read in a file, but stops at it in a pipe. */
static struct pl_bytes mend_command_line(const struct pl_header *header, struct pl_buffer *mended)
{
	const struct pl_buffer *data = &header->features[HEADER_CMDLINE].data;

	mended->swap = header->swap;
	if (is_bare_command_line(pl_header_feature(header, HEADER_CMDLINE).in))
		pl_put32(mended, 1);
	pl_put_bytes(mended, data->data, data->size);
	return pl_buffer_bytes(mended);
}

static void put_features(const struct pl_header *header, struct pl_buffer *out,
			 struct pl_diag *diag)
{
	const struct pl_evlist *evlist = &header->evlist;
	bool is_newer = evlist->events.nr && evlist->events.at[0]->raw_attr.size > ATTR_SIZE_6_12;
	const struct pl_bytes nothing = {};
	size_t start = out->size;
	PL_SCOPED_BUFFER(mended);

	/* The AUX index holds file offsets, which mean nothing in a pipe. */
	for (unsigned int id = HEADER_HOSTNAME; id < HEADER_FEAT_BITS; id++) {
		struct pl_bytes data = pl_buffer_bytes(&header->features[id].data);

		if (!data.size || id == HEADER_AUXTRACE)
			continue;
		if (id == HEADER_CMDLINE)
			data = mend_command_line(header, &mended);
		out->failed |= mended.failed;
		if ((id >= FEATURE_END_6_12 && !is_newer) || put_feature(out, id, data) == -E2BIG)
			pl_warn(diag, PL_WARN_FEATURE_LEFT_OUT,
				"feature %u (%zu bytes) is left out, since perf could not read it from a pipe; write a file with -o to keep it",
				id, data.size);
	}
	for (unsigned int id = 0; id < FEATURE_END_6_12; id++) {
		if (pl_feature_is_flag(id) && pl_header_has(header, id) &&
		    !header->features[id].data.size)
			put_feature(out, id, nothing);
	}
	if (out->size != start)
		put_feature(out, FEATURE_END_6_12, nothing);
}

static void put_tracing_data(const struct pl_buffer *data, struct pl_buffer *out)
{
	static const u8 pad[4];
	struct pl_body body = {
		.type = PERF_RECORD_HEADER_TRACING_DATA,
		.tracing_data_size = roundup(data->size, 8),
		.tail = { pad, sizeof(pad) },
	};

	pl_body_encode(out, NULL, &body);
	pl_put_bytes(out, data->data, data->size);
	pl_put_fill(out, 0, body.tracing_data_size - data->size);
}

/* The feature is a run of these records, but with no type set. */
static void put_build_ids(const struct pl_header *header, struct pl_buffer *out)
{
	struct pl_codec codec = pl_header_feature(header, HEADER_BUILD_ID);

	while (pl_cursor_left(&codec.in) >= PL_RECORD_HEADER_SIZE) {
		struct pl_record record = pl_record_at(codec.in.pos, 0, header->swap);

		if (record.size < PL_RECORD_HEADER_SIZE || !pl_get_bytes(&codec.in, record.size))
			break;
		pl_put_bytes(out, record.data, record.size);
		pl_patch(out, out->size - record.size, PERF_RECORD_HEADER_BUILD_ID, 4);
	}
}

int pl_header_write_pipe(const struct pl_header *header, struct pl_buffer *out,
			 struct pl_diag *diag)
{
	const struct pl_buffer *types = &header->event_types;

	out->swap = header->swap;
	pl_header_write_pipe_magic(out);
	pl_vec_for_each(event, &header->evlist.events) {
		int err = put_attr(*event, out, diag);

		if (err)
			return err;
	}
	for (size_t at = 0; at + EVENT_TYPE_SIZE <= types->size; at += EVENT_TYPE_SIZE) {
		size_t start = pl_record_begin(out, PERF_RECORD_HEADER_EVENT_TYPE, 0);

		pl_put_bytes(out, types->data + at, EVENT_TYPE_SIZE);
		pl_record_end(out, start);
	}
	put_features(header, out, diag);
	if (pl_header_has_tracing_data(header))
		put_tracing_data(&header->features[HEADER_TRACING_DATA].data, out);
	put_build_ids(header, out);
	return pl_buffer_status(out);
}
