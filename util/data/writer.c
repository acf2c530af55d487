// SPDX-License-Identifier: GPL-2.0-only
#include "util/data/splice.h"
#include "util/data/writer.h"

struct writer {
	struct pl_recording *rec;
	struct pl_edits *edits;
	struct pl_diag *diag;
	/* The edits in order. Keys: twice the offset, plus one for a removal. */
	PL_VEC(struct pl_keyed) order;
	PL_VEC(s64) growth;	/* of the data, before each of those and after all */
	struct pl_buffer front, back;	/* what goes before and after the records */
	struct pl_splice splice;
};

int pl_edits_add(struct pl_edits *edits, u64 offset, u64 removed, size_t start)
{
	struct pl_edit edit = {
		.offset = offset,
		.removed = removed,
		.start = start,
		.size = edits->bytes.size - start,
	};

	return pl_buffer_status(&edits->bytes) ?: pl_vec_push(&edits->list, edit);
}

void pl_edits_free(struct pl_edits *edits)
{
	pl_vec_free(&edits->list);
	pl_buffer_free(&edits->bytes);
	pl_buffer_free(&edits->build_ids);
}

/* In the other form, the header says what its records said. */
static int drop_wrappers(struct writer *writer, bool as_pipe)
{
	pl_vec_for_each(mark, &writer->rec->landmarks) {
		bool drop = pl_record_is_compressed(mark->type) ||
			    (pl_is_header_record(mark->type) &&
			     as_pipe != writer->rec->header.is_pipe);
		int err = drop ? pl_edits_add(writer->edits, mark->offset, mark->size,
					      writer->edits->bytes.size) : 0;

		if (err)
			return err;
	}
	return 0;
}

/* A pipe that stays one keeps its header records: new build ids go after the first run of them. */
static int insert_build_ids(struct writer *writer)
{
	struct pl_edits *edits = writer->edits;
	size_t start = edits->bytes.size;

	pl_put_bytes(&edits->bytes, edits->build_ids.data, edits->build_ids.size);
	return pl_edits_add(edits, max(writer->rec->absorbed, writer->rec->start), 0, start);
}

static int sort_edits(struct writer *writer)
{
	const struct pl_edit *list = writer->edits->list.at;
	size_t nr = writer->edits->list.nr;
	s64 growth = 0;

	if (pl_vec_reserve(&writer->order, nr + 1) || pl_vec_reserve(&writer->growth, nr + 1))
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++)
		writer->order.at[i] = (struct pl_keyed){ 2 * list[i].offset + !!list[i].removed,
							 i };
	writer->order.nr = nr;
	if (pl_sort_keyed(writer->order.at, nr))
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++) {
		const struct pl_edit *edit = &list[writer->order.at[i].value];

		writer->growth.at[i] = growth;
		growth += (s64)edit->size - (s64)edit->removed;
	}
	writer->growth.at[nr] = growth;
	return 0;
}

/* Where the record at @offset will be, from the start of the data. */
static u64 new_position(const struct writer *writer, u64 offset)
{
	size_t before = pl_bisect(i, writer->order.nr, writer->order.at[i].key > 2 * offset);

	return offset - writer->rec->start + writer->growth.at[before];
}

/* The index lists each AUXTRACE record: a count, then their offsets and sizes. */
static void index_aux_records(struct writer *writer, u64 data_offset)
{
	struct pl_header *header = &writer->rec->header;
	struct pl_buffer *index;
	u64 nr = 0;

	pl_vec_for_each(mark, &writer->rec->landmarks)
		nr += mark->type == PERF_RECORD_AUXTRACE;
	if (!nr)
		return;
	index = pl_header_extend_feature(header, HEADER_AUXTRACE);
	index->size = 0;
	pl_put64(index, nr);
	pl_vec_for_each(mark, &writer->rec->landmarks) {
		if (mark->type != PERF_RECORD_AUXTRACE)
			continue;
		pl_put64(index, data_offset + new_position(writer, mark->offset));
		pl_put64(index, mark->record_size);
	}
}

static int splice_buffer(struct writer *writer, const struct pl_buffer *buffer)
{
	return pl_buffer_status(buffer) ?:
	       pl_splice_memory(&writer->splice, buffer->data, buffer->size);
}

static int splice_records(struct writer *writer)
{
	u64 offset = writer->rec->start;

	pl_vec_for_each(next, &writer->order) {
		const struct pl_edit *edit = &writer->edits->list.at[next->value];
		int err = pl_splice_file(&writer->splice, offset, edit->offset);

		if (!err && edit->size)
			err = pl_splice_memory(&writer->splice,
					       writer->edits->bytes.data + edit->start, edit->size);
		if (err)
			return err;
		offset = edit->offset + edit->removed;
	}
	return pl_splice_file(&writer->splice, offset, writer->rec->end);
}

static int splice_file_form(struct writer *writer)
{
	const struct pl_header *header = &writer->rec->header;
	u64 data_size = writer->rec->end - writer->rec->start + writer->growth.at[writer->order.nr];
	u64 data_offset;
	int err;

	/* The front names the features, and one of them depends on the front's size. */
	err = pl_header_write_front(header, data_size, &writer->front);
	if (err)
		return err;
	data_offset = writer->front.size;
	index_aux_records(writer, data_offset);
	err = pl_header_write_front(header, data_size, &writer->front);
	err = err ?: pl_header_write_features(header, data_offset + data_size, &writer->back);
	err = err ?: splice_buffer(writer, &writer->front);
	err = err ?: splice_records(writer);
	return err ?: splice_buffer(writer, &writer->back);
}

static int splice_pipe_form(struct writer *writer)
{
	int err = 0;

	if (writer->rec->header.is_pipe)
		pl_header_write_pipe_magic(&writer->front);
	else
		err = pl_header_write_pipe(&writer->rec->header, &writer->front, writer->diag);
	err = err ?: splice_buffer(writer, &writer->front);
	return err ?: splice_records(writer);
}

static int update_features(struct writer *writer, bool as_pipe)
{
	const struct pl_buffer *build_ids = &writer->edits->build_ids;
	struct pl_header *header = &writer->rec->header;

	pl_header_drop_feature(header, HEADER_DIR_FORMAT);
	if (writer->rec->flat != &writer->rec->file)
		pl_header_drop_feature(header, HEADER_COMPRESSED);
	if (!build_ids->size)
		return pl_buffer_status(build_ids);
	if (as_pipe && header->is_pipe)
		return insert_build_ids(writer);
	pl_put_bytes(pl_header_extend_feature(header, HEADER_BUILD_ID), build_ids->data,
		     build_ids->size);
	return pl_buffer_status(build_ids) ?:
	       pl_buffer_status(&header->features[HEADER_BUILD_ID].data);
}

static int splice_edited(struct writer *writer, bool as_pipe)
{
	int err = update_features(writer, as_pipe);

	err = err ?: drop_wrappers(writer, as_pipe);
	err = err ?: sort_edits(writer);
	if (err)
		return err;
	return as_pipe ? splice_pipe_form(writer) : splice_file_form(writer);
}

int pl_recording_write(struct pl_recording *rec, struct pl_edits *edits, struct pl_outfile *out,
		       bool as_pipe, struct pl_diag *diag)
{
	struct writer writer = {
		.rec = rec,
		.edits = edits,
		.diag = diag,
		.front.swap = rec->header.swap,
		.back.swap = rec->header.swap,
		.splice.file = rec->flat,
	};
	int err;

	if (!edits->list.nr && !edits->build_ids.size && as_pipe == rec->header.is_pipe &&
	    rec->flat == &rec->file && !rec->killed && !rec->interrupted)
		err = pl_splice_file(&writer.splice, 0, rec->file.size);
	else
		err = splice_edited(&writer, as_pipe);
	err = err ?: pl_splice_write(&writer.splice, out, diag);
	pl_vec_free(&writer.order);
	pl_vec_free(&writer.growth);
	pl_buffer_free(&writer.front);
	pl_buffer_free(&writer.back);
	pl_splice_free(&writer.splice);
	return err;
}
