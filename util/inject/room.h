/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Addresses at which a recording can claim that part of a pack was mapped, although the process
 * never had it there. They must hide no file, and no function that is used.
 */
#ifndef PL_INJECT_ROOM_H
#define PL_INJECT_ROOM_H

#include "util/inject/uses.h"

struct pl_room;

/* @uses must be complete. NULL without memory. */
struct pl_room *pl_room_new(const struct pl_uses *uses);
void pl_room_free(struct pl_room *room);

/*
 * Learns what the @nr processes in @users occupy, which must stay as they are until the next
 * survey. Anonymous memory counts as free unless @avoid_anon.
 */
int pl_room_survey(struct pl_room *room, const struct pl_process *const *users, size_t nr,
		   bool avoid_anon);

/* Finds the highest @size free bytes that end at most @reach below @addr. */
bool pl_room_find(const struct pl_room *room, u64 addr, u64 size, u64 reach, u64 *start);
/* Takes what pl_room_find() has just found. */
int pl_room_take(struct pl_room *room, u64 start, u64 size);

#endif
