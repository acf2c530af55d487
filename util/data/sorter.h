/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sorts any number of entries in little memory, by key and then by value.
 *
 * Entries are added, and from time to time released up to some key. When too many wait, they go
 * to a temporary file as a sorted run, and the runs are merged as their entries are taken. A run
 * of 2 MiB keeps 4 KiB in memory. Without a usable $TMPDIR, all entries stay in memory.
 */
#ifndef PL_DATA_SORTER_H
#define PL_DATA_SORTER_H

#include "util/base/diag.h"
#include "util/base/vec.h"

struct pl_sorter;

/* NULL without memory. */
struct pl_sorter *pl_sorter_new(void);
void pl_sorter_free(struct pl_sorter *sorter);

bool pl_sorter_is_empty(const struct pl_sorter *sorter);

/*
 * Both return 0 or -ENOMEM, and may be called only when all released entries have been taken.
 * Values must rise from one entry to the next.
 */
int pl_sorter_add(struct pl_sorter *sorter, struct pl_keyed entry);
int pl_sorter_release(struct pl_sorter *sorter, u64 last_key);

/* Returns 1 with the value of the next released entry, 0 if none is left, or an error. */
int pl_sorter_take(struct pl_sorter *sorter, u64 *value, struct pl_diag *diag);

#endif
