// SPDX-License-Identifier: GPL-2.0-only
#include "util/data/walk.h"

static int cut_short(struct pl_walk *walk, struct pl_diag *diag)
{
	walk->cut = true;
	return pl_fail_damage_at(diag, walk->window.file->path, walk->offset,
				 "the data ends inside this record; copy the file again, or record again");
}

int __pl_walk_next(struct pl_walk *walk, struct pl_record *record, struct pl_diag *diag)
{
	u64 left = walk->window.limit - walk->offset;
	const u8 *data;
	int err;

	if (!left)
		return 0;
	if (left < PL_RECORD_HEADER_SIZE)
		return cut_short(walk, diag);
	err = pl_window_get(&walk->window, walk->offset, PL_RECORD_HEADER_SIZE, &data, diag);
	if (err)
		return err;
	*record = pl_record_at(data, walk->offset, walk->swap);
	if (record->size < PL_RECORD_HEADER_SIZE || !record->type)
		return pl_fail_damage_at(diag, walk->window.file->path, walk->offset,
					 "no record can have type %u and size %u; copy the file again, or record again",
					 record->type, record->size);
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
