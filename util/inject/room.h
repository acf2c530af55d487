/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Addresses at which perf can be told of unwind tables that the process never
 * had there. They must hide no file, and no function that is used.
 */
#ifndef PL_INJECT_ROOM_H
#define PL_INJECT_ROOM_H

#include "util/inject/uses.h"

/* All zeroes is an unsurveyed one. */
struct pl_room {
	const struct pl_process *family;
	PL_VEC(struct pl_keyed) taken;	/* starts and ends, in order and apart */
};

/* Learns what the processes of @family occupy, unless that is known already. */
int pl_room_survey(struct pl_room *room, const struct pl_uses *uses,
		   const struct pl_process *family);
/* Takes the highest @size free bytes below @addr, if they end within @reach of it; else -ENOSPC. */
int pl_room_take(struct pl_room *room, u64 addr, u64 size, u64 reach, u64 *start);
void pl_room_free(struct pl_room *room);

#endif
