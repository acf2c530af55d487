// SPDX-License-Identifier: GPL-2.0-only
#include "util/inject/room.h"

#define ALIGNMENT	16
#define LOWEST		0x1000

int pl_room_survey(struct pl_room *room, const struct pl_uses *uses,
		   const struct pl_process *family)
{
	size_t nr = 0;
	int err;

	if (room->family == family)
		return 0;
	room->family = family;
	room->taken.nr = 0;
	err = pl_vec_push(&room->taken, (struct pl_keyed){ 0, LOWEST });
	pl_vec_for_each(mapping, &uses->timeline->mappings) {
		if (!err && mapping->process && mapping->process->family == family &&
		    mapping->kind != PL_MAPPING_ANON)
			err = pl_vec_push(&room->taken,
					  (struct pl_keyed){ mapping->start, mapping->end });
	}
	pl_table_for_each(struct pl_use, use, &uses->table) {
		if (!err && use->key.process->family == family)
			err = pl_vec_push(&room->taken,
					  (struct pl_keyed){ use->key.start, use->key.end });
	}
	err = err ?: pl_sort_keyed(room->taken.at, room->taken.nr);
	if (err)
		return err;
	pl_vec_for_each(range, &room->taken) {
		if (range->key > room->taken.at[nr].value)
			room->taken.at[++nr] = *range;
		else
			room->taken.at[nr].value = max(room->taken.at[nr].value, range->value);
	}
	room->taken.nr = nr + 1;
	return 0;
}

int pl_room_take(struct pl_room *room, u64 addr, u64 size, u64 reach, u64 *start)
{
	struct pl_keyed *taken = room->taken.at;
	size_t next = pl_bisect(i, room->taken.nr, taken[i].key >= addr);

	for (u64 end = addr; next && addr - end <= reach; end = taken[--next].key) {
		if (end < taken[next - 1].value || end - taken[next - 1].value < size + ALIGNMENT)
			continue;
		*start = (end - size) / ALIGNMENT * ALIGNMENT;
		/* Growing the range above keeps the list short; what that wastes is not needed. */
		if (next < room->taken.nr)
			taken[next].key = *start;
		else
			return pl_vec_push(&room->taken, (struct pl_keyed){ *start, end });
		return 0;
	}
	return -ENOSPC;
}

void pl_room_free(struct pl_room *room)
{
	pl_vec_free(&room->taken);
}
