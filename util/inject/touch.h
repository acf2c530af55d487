/* SPDX-License-Identifier: GPL-2.0-only */
/* Each worker touches through a toucher, which has its own uses. Private to this folder. */
#ifndef PL_INJECT_TOUCH_H
#define PL_INJECT_TOUCH_H

#include "util/inject/uses.h"

int pl_touchers_init(struct pl_uses *uses);
/* Adds their uses to @all and their counts to ->account. Nothing can be touched after it. */
int pl_touchers_collect(struct pl_uses *uses, struct pl_table *all);
void pl_touchers_free(struct pl_uses *uses);

/* Adds @use to @table, or merges it with the one that has its key. */
int pl_use_note(struct pl_table *table, const struct pl_use *use);

#endif
