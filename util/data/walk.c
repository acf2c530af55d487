// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/warnings.h"
#include "util/data/walk.h"

#define TEXT_PIECE	((size_t)1024)
#define LEAST_TEXT	3

int pl_fail_cut_record(const char *path, u64 offset, struct pl_diag *diag)
{
	return pl_fail_damage_at(diag, path, offset,
				 "the data ends inside this record; copy the file again, or record again");
}

void pl_warn_of_cut_record(const char *path, u64 offset, struct pl_diag *diag)
{
	pl_warn(diag, PL_WARN_RECORD_CUT,
		"%s: offset %#" PRIx64 ": the last record was cut short, and is left out", path,
		offset);
}

static int cut_short(struct pl_walk *walk, struct pl_diag *diag)
{
	walk->cut = true;
	return pl_fail_cut_record(walk->window.file->path, walk->offset, diag);
}

int pl_record_check(const struct pl_record *record, const char *path, struct pl_diag *diag)
{
	if (record->size >= PL_RECORD_HEADER_SIZE && record->type)
		return 0;
	return pl_fail_damage_at(diag, path, record->offset,
				 "no record can have type %u and size %u; copy the file again, or record again",
				 record->type, record->size);
}

static bool is_text(u8 byte)
{
	return (byte >= ' ' && byte != 0x7f && byte < 0xf8) || (byte >= '\a' && byte <= '\r') ||
	       byte == '\033';
}

/*
 * A record's type is a small number of four bytes, so a record has a zero within its first three.
 * In little-endian order the byte before that zero may look like text, but is the type.
 */
size_t pl_stray_text_size(const u8 *data, size_t size, bool swap, bool is_all)
{
	size_t nr = 0;

	while (nr < min(size, TEXT_PIECE) && is_text(data[nr]))
		nr++;
	if (nr == size && is_all)
		return nr >= LEAST_TEXT || data[nr - 1] == '\n' ? nr : 0;
	if (nr < LEAST_TEXT)
		return 0;
	/* Where the text may go on, enough is left for the rest to be known as text too. */
	if (nr == size || nr == TEXT_PIECE)
		return nr - LEAST_TEXT;
	return !data[nr] && !pl_is_big_endian(swap) ? nr - 1 : nr;
}

/* Returns 1 with the text that comes next, 0 if none does, or an error. */
static int take_text(struct pl_walk *walk, struct pl_record *record, struct pl_diag *diag)
{
	u64 left = walk->window.limit - walk->offset;
	size_t size = min(left, TEXT_PIECE);
	const u8 *data;
	int err = pl_window_get(&walk->window, walk->offset, size, &data, diag);

	if (err)
		return err;
	size = pl_stray_text_size(data, size, walk->swap, size == left);
	if (!size)
		return 0;
	*record = (struct pl_record){
		.type = PL_RECORD_TEXT,
		.size = size,
		.data = data,
		.offset = walk->offset,
	};
	walk->offset += record->size;
	return 1;
}

int __pl_walk_next(struct pl_walk *walk, struct pl_record *record, struct pl_diag *diag)
{
	u64 left = walk->window.limit - walk->offset;
	const u8 *data;
	int err;

	if (!left)
		return 0;
	err = walk->finds_text ? take_text(walk, record, diag) : 0;
	if (err)
		return err;
	if (left < PL_RECORD_HEADER_SIZE)
		return cut_short(walk, diag);
	err = pl_window_get(&walk->window, walk->offset, PL_RECORD_HEADER_SIZE, &data, diag);
	if (err)
		return err;
	*record = pl_record_at(data, walk->offset, walk->swap);
	err = pl_record_check(record, walk->window.file->path, diag);
	if (err)
		return err;
	if (record->size > left)
		return cut_short(walk, diag);
	err = pl_window_get(&walk->window, walk->offset, record->size, &record->data, diag);
	if (err)
		return err;
	record->payload_size = pl_record_payload_size(record, walk->swap);
	if (record->payload_size > left - record->size)
		return cut_short(walk, diag);
	walk->offset += record->size + record->payload_size;
	return 1;
}
