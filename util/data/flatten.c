// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/data/internal.h"
#include "util/data/parts.h"
#include "util/data/unpack.h"

#define SPOOL_BLOCK (256 * 1024)

struct flattener {
	struct pl_recording *rec;
	struct pl_diag *diag;
	struct pl_buffer block;		/* not yet in the spool */
	struct pl_unpacker *unpacker;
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

static int emit(void *context, const u8 *data, size_t size)
{
	struct flattener *flat = context;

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

static int flatten_record(struct flattener *flat, const struct pl_file *file,
			  const struct pl_record *record)
{
	u64 end = record->offset + record->size;
	int err;

	if (record->type == PL_RECORD_TEXT) {
		pl_recording_warn_of_text(flat->rec, record, flat->diag);
		return mark_origin(flat, file->path, end, false);
	}
	err = emit(flat, record->data, record->size);
	if (err || !pl_record_is_compressed(record->type))
		return err ?: emit_range(flat, file, end, record->payload_size);
	err = mark_origin(flat, file->path, record->offset, true);
	err = err ?: pl_unpack(flat->unpacker, file->path, record, flat->diag);
	return err ?: mark_origin(flat, file->path, end, false);
}

static int flatten_file(struct flattener *flat, const struct pl_file *file, u64 start, u64 end)
{
	struct pl_record record;
	PL_SCOPED_WALK(walk);
	int ret;

	pl_unpacker_reset(flat->unpacker);
	pl_walk_start(&walk, file, start, end, flat->rec->header.swap);
	walk.finds_text = flat->rec->header.is_pipe;
	ret = mark_origin(flat, file->path, start, false);
	while (!ret && (ret = pl_walk_next(&walk, &record, flat->diag)) > 0) {
		pl_progress(flat->diag, "unpacking", walk.offset, end);
		ret = flatten_record(flat, file, &record);
	}
	if (!ret) {
		ret = pl_unpacker_check_end(flat->unpacker, file->path, end, flat->diag);
		walk.cut = ret;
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
	struct flattener flat = { .rec = rec, .diag = diag };
	int err = -ENOMEM;

	rec->copy = calloc(1, sizeof(*rec->copy));
	flat.unpacker = pl_unpacker_new(rec->header.swap, emit, &flat);
	if (rec->copy && flat.unpacker)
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
	pl_unpacker_free(flat.unpacker);
	pl_buffer_free(&flat.block);
	return err;
}
