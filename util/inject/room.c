// SPDX-License-Identifier: GPL-2.0-only
#include "util/inject/room.h"

#define ALIGNMENT	16
#define LOWEST		0x1000

/* What one process occupies. A range is a pl_keyed of its start and its end. */
struct holdings {
	PL_VEC(struct pl_keyed) files, all;
	PL_VEC(struct pl_keyed) packed;	/* its uses, and what was taken for it */
	u32 survey;			/* the last that took in its mappings */
};

struct pl_room {
	struct holdings *holdings;	/* by the index of the process */
	size_t nr_processes;
	u32 survey;
	const struct pl_process *const *users;
	size_t nr_users;
	PL_VEC(struct pl_keyed) taken;	/* in order and apart */
};

static int list_holdings(struct pl_room *room, const struct pl_uses *uses)
{
	int err = 0;

	pl_vec_for_each(mapping, &uses->timeline->mappings) {
		struct pl_keyed range = { .key = mapping->start, .value = mapping->end };
		struct holdings *holdings;

		if (err || !mapping->process || mapping->process->index >= room->nr_processes)
			continue;
		holdings = &room->holdings[mapping->process->index];
		if (mapping->kind != PL_MAPPING_ANON)
			err = pl_vec_push(&holdings->files, range);
		/* The start of a file is as a rule mapped too, though not as code. */
		if (mapping->kind == PL_MAPPING_FILE && mapping->pgoff <= mapping->start)
			range.key -= mapping->pgoff;
		err = err ?: pl_vec_push(&holdings->all, range);
	}
	pl_table_for_each(struct pl_use, use, &uses->table) {
		struct pl_keyed range = { .key = use->key.start, .value = use->key.end };

		err = err ?: pl_vec_push(&room->holdings[use->key.process->index].packed, range);
	}
	return err;
}

struct pl_room *pl_room_new(const struct pl_uses *uses)
{
	struct pl_room *room = calloc(1, sizeof(*room));

	if (!room)
		return NULL;
	room->holdings = calloc(uses->timeline->processes.nr + 1, sizeof(*room->holdings));
	if (room->holdings) {
		room->nr_processes = uses->timeline->processes.nr;
		if (!list_holdings(room, uses))
			return room;
	}
	pl_room_free(room);
	return NULL;
}

void pl_room_free(struct pl_room *room)
{
	if (!room)
		return;
	for (size_t i = 0; i < room->nr_processes; i++) {
		pl_vec_free(&room->holdings[i].files);
		pl_vec_free(&room->holdings[i].all);
		pl_vec_free(&room->holdings[i].packed);
	}
	free(room->holdings);
	pl_vec_free(&room->taken);
	free(room);
}

static int add_ranges(struct pl_room *room, const struct pl_keyed *ranges, size_t nr)
{
	int err = 0;

	for (size_t i = 0; !err && i < nr; i++)
		err = pl_vec_push(&room->taken, ranges[i]);
	return err;
}

/* A process also has what it inherited. */
static int add_mappings(struct pl_room *room, const struct pl_process *process, bool avoid_anon)
{
	int err = 0;

	while (!err && process && room->holdings[process->index].survey != room->survey) {
		struct holdings *holdings = &room->holdings[process->index];

		holdings->survey = room->survey;
		if (avoid_anon)
			err = add_ranges(room, holdings->all.at, holdings->all.nr);
		else
			err = add_ranges(room, holdings->files.at, holdings->files.nr);
		process = process->is_fork ? process->before : NULL;
	}
	return err;
}

int pl_room_survey(struct pl_room *room, const struct pl_process *const *users, size_t nr,
		   bool avoid_anon)
{
	size_t last = 0;
	int err;

	room->survey++;
	room->users = users;
	room->nr_users = nr;
	room->taken.nr = 0;
	err = pl_vec_push(&room->taken, (struct pl_keyed){ .key = 0, .value = LOWEST });
	for (size_t i = 0; i < nr; i++) {
		const struct holdings *holdings = &room->holdings[users[i]->index];

		err = err ?: add_mappings(room, users[i], avoid_anon);
		err = err ?: add_ranges(room, holdings->packed.at, holdings->packed.nr);
	}
	err = err ?: pl_sort_keyed(room->taken.at, room->taken.nr);
	if (err)
		return err;
	pl_vec_for_each(range, &room->taken) {
		if (range->key > room->taken.at[last].value)
			room->taken.at[++last] = *range;
		else
			room->taken.at[last].value = max(room->taken.at[last].value, range->value);
	}
	room->taken.nr = last + 1;
	return 0;
}

bool pl_room_find(const struct pl_room *room, u64 addr, u64 size, u64 reach, u64 *start)
{
	const struct pl_keyed *taken = room->taken.at;
	size_t next = pl_bisect(i, room->taken.nr, taken[i].key >= addr);

	for (u64 end = addr; next && addr - end <= reach; end = taken[--next].key) {
		if (pl_sub_saturating(end, taken[next - 1].value) >= size + ALIGNMENT) {
			*start = (end - size) / ALIGNMENT * ALIGNMENT;
			return true;
		}
	}
	return false;
}

int pl_room_take(struct pl_room *room, u64 start, u64 size)
{
	struct pl_keyed range = { .key = start, .value = start + size };
	size_t next = pl_bisect(i, room->taken.nr, room->taken.at[i].key > start);
	int err = 0;

	/* Growing the range above keeps the list short. What that wastes is not needed. */
	if (next < room->taken.nr)
		room->taken.at[next].key = start;
	else
		err = pl_vec_push(&room->taken, range);
	for (size_t i = 0; !err && i < room->nr_users; i++)
		err = pl_vec_push(&room->holdings[room->users[i]->index].packed, range);
	return err;
}
