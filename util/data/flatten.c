// SPDX-License-Identifier: GPL-2.0-only
#include <zstd.h>

#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/data/internal.h"
#include "util/data/parts.h"

#define SPOOL_BLOCK (256 * 1024)

struct flattener {
	struct pl_recording *rec;
	struct pl_diag *diag;
	struct pl_buffer block;		/* not yet in the spool */
	ZSTD_DStream *zstd;
	struct pl_buffer unpacked; /* the start of a record that the next compressed one ends */
	u64 allowance;
	bool met_text;
};

static u64 flat_offset(const struct flattener *flat)
{
	return flat->rec->copy->file.size + flat->block.size;
}

static int flush(struct flattener *flat)
{
	int err = pl_buffer_status(&flat->block);

	if (!err)
		err = pl_file_append(&flat->rec->copy->file, flat->block.data, flat->block.size,
				     flat->diag);
	flat->block.size = 0;
	return err;
}

static int emit(struct flattener *flat, const u8 *data, size_t size)
{
	pl_put_bytes(&flat->block, data, size);
	return flat->block.size < SPOOL_BLOCK ? pl_buffer_status(&flat->block) : flush(flat);
}

static int emit_range(struct flattener *flat, const struct pl_file *file, u64 offset, u64 size)
{
	int err = 0;

	for (u64 done = 0; !err && done < size; done += SPOOL_BLOCK)
		err = pl_file_read_into(file, &flat->block, min(size - done, SPOOL_BLOCK),
					offset + done, flat->diag) ?: flush(flat);
	return err;
}

static int mark_origin(struct flattener *flat, const char *path, u64 file_offset, bool packed)
{
	struct pl_origin origin = {
		.offset = flat_offset(flat),
		.path = pl_pool_string(&flat->rec->copy->paths, path, strlen(path)),
		.file_offset = file_offset,
		.packed = packed,
	};

	return origin.path ? pl_vec_push(&flat->rec->copy->origins, origin) : -ENOMEM;
}

/* Moves the whole records from ->unpacked to the spool. */
static int emit_unpacked(struct flattener *flat, const char *path, u64 offset)
{
	struct pl_buffer *unpacked = &flat->unpacked;
	int err = 0;
	size_t at;

	for (at = 0; unpacked->size - at >= PL_RECORD_HEADER_SIZE;) {
		struct pl_record record = pl_record_at(unpacked->data + at, 0,
						       flat->rec->header.swap);

		if (!record.type || record.size < PL_RECORD_HEADER_SIZE ||
		    pl_record_is_compressed(record.type) ||
		    (record.size <= unpacked->size - at &&
		     pl_record_payload_size(&record, flat->rec->header.swap))) {
			err = pl_fail_damage_at(flat->diag, path, offset,
						"this compressed record holds an impossible one, of type %u and size %u; record again",
						record.type, record.size);
			break;
		}
		if (record.size > unpacked->size - at)
			break;
		at += record.size;
	}
	err = emit(flat, unpacked->data, at) ?: err;
	memmove(unpacked->data, unpacked->data + at, unpacked->size - at);
	unpacked->size -= at;
	return err;
}

static int unpack(struct flattener *flat, const char *path, const struct pl_record *record)
{
	struct pl_body body;
	ZSTD_outBuffer out;
	ZSTD_inBuffer in;
	int err;

	if (pl_body_decode(record, NULL, flat->rec->header.swap, &body))
		return pl_fail_damage_at(flat->diag, path, record->offset,
					 "this compressed record is shorter than it says; record again");
	in = (ZSTD_inBuffer){ body.compressed.data.data, body.compressed.data.size, 0 };
	flat->allowance += (u64)PL_MAX_UNPACK_RATIO * record->size;
	do {
		size_t result;

		out = (ZSTD_outBuffer){ pl_buffer_room(&flat->unpacked, SPOOL_BLOCK), SPOOL_BLOCK,
					0 };
		if (!out.dst)
			return -ENOMEM;
		result = ZSTD_decompressStream(flat->zstd, &out, &in);
		if (ZSTD_isError(result))
			return pl_fail_damage_at(flat->diag, path, record->offset,
						 "zstd cannot decode this record (%s); copy the file again, or record again",
						 ZSTD_getErrorName(result));
		if (out.pos > flat->allowance)
			return pl_fail_limit_at(flat->diag, path, record->offset,
						"the data unpacks to more than the limit of %d times its size; record without -z",
						PL_MAX_UNPACK_RATIO);
		flat->allowance -= out.pos;
		flat->unpacked.size += out.pos;
		err = emit_unpacked(flat, path, record->offset);
	} while (!err && (in.pos < in.size || out.pos == out.size));
	return err;
}

static int leave_out_text(struct flattener *flat, const char *path, const struct pl_record *text)
{
	const u8 *line_end = memchr(text->data, '\n', text->size);
	int shown = min(line_end ? line_end - text->data : text->size, 60L);

	if (!flat->met_text)
		pl_warn(flat->diag, PL_WARN_STRAY_TEXT,
			"%s: offset %#" PRIx64
			": the text '%.*s' is passed over; it looks as if standard error was sent into the recording, so record without 2>&1 or |&",
			path, text->offset, shown, text->data);
	flat->met_text = true;
	return mark_origin(flat, path, text->offset + text->size, false);
}

static int flatten_record(struct flattener *flat, const struct pl_file *file,
			  const struct pl_record *record)
{
	u64 end = record->offset + record->size;
	int err;

	if (record->type == PL_RECORD_TEXT)
		return leave_out_text(flat, file->path, record);
	err = emit(flat, record->data, record->size);
	if (err || !pl_record_is_compressed(record->type))
		return err ?: emit_range(flat, file, end, record->payload_size);
	err = mark_origin(flat, file->path, record->offset, true);
	err = err ?: unpack(flat, file->path, record);
	return err ?: mark_origin(flat, file->path, end, false);
}

static int flatten_file(struct flattener *flat, const struct pl_file *file, u64 start, u64 end)
{
	struct pl_record record;
	PL_SCOPED_WALK(walk);
	int ret;

	/* Each file is one zstd stream. */
	ZSTD_DCtx_reset(flat->zstd, ZSTD_reset_session_only);
	flat->unpacked.size = 0;
	pl_walk_start(&walk, file, start, end, flat->rec->header.swap);
	walk.finds_text = flat->rec->header.is_pipe;
	ret = mark_origin(flat, file->path, start, false);
	while (!ret && (ret = pl_walk_next(&walk, &record, flat->diag)) > 0) {
		pl_progress(flat->diag, "unpacking", walk.offset, end);
		ret = flatten_record(flat, file, &record);
	}
	if (!ret && flat->unpacked.size) {
		walk.cut = true;
		ret = pl_fail_damage_at(flat->diag, file->path, end,
					"the compressed data ends inside a record; copy the file again, or record again");
	}
	return pl_recording_note_damage(flat->rec, &walk, ret, flat->diag);
}

static int flatten_part(struct flattener *flat, u32 number)
{
	char *path __autofree = pl_format("%s.%u", flat->rec->file.path, number);
	PL_SCOPED_FILE(part);
	int err = path ? pl_file_open(&part, path, flat->diag) : -ENOMEM;

	if (!err && !flat->rec->force)
		err = pl_file_check_owner(&part, flat->diag);
	return err ?: flatten_file(flat, &part, 0, part.size);
}

static int flatten_parts(struct flattener *flat)
{
	struct pl_parts parts __cleanup(pl_free_pointer) = {};
	int err = pl_parts_find(&parts, flat->rec->file.path, flat->diag);

	if (err)
		return err;
	/* With no part at all, the failure to open the first says what is wrong. */
	if (!parts.nr)
		return flatten_part(flat, 0);
	pl_parts_warn_of_gaps(&parts, flat->rec->file.path, flat->diag);
	pl_vec_for_each(number, &parts)
		err = err ?: flatten_part(flat, *number);
	return err;
}

int pl_recording_flatten(struct pl_recording *rec, struct pl_diag *diag)
{
	struct flattener flat = {
		.rec = rec,
		.diag = diag,
		.zstd = ZSTD_createDStream(),
		.allowance = PL_UNPACK_SLACK,
	};
	int err = -ENOMEM;

	rec->copy = calloc(1, sizeof(*rec->copy));
	if (rec->copy && flat.zstd)
		err = pl_file_open_temporary(&rec->copy->file, rec->file.path, diag);
	err = err ?: emit_range(&flat, &rec->file, 0, rec->start);
	err = err ?: flatten_file(&flat, &rec->file, rec->start, rec->end);
	if (!err && rec->is_dir)
		err = flatten_parts(&flat);
	err = err ?: flush(&flat);
	if (!err) {
		rec->flat = &rec->copy->file;
		rec->end = rec->flat->size;
	}
	ZSTD_freeDStream(flat.zstd);
	pl_buffer_free(&flat.unpacked);
	pl_buffer_free(&flat.block);
	return err;
}
