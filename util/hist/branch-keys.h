/* SPDX-License-Identifier: GPL-2.0-only */
/* The sort keys that look at one branch of a sample's branch stack. */
#ifndef PL_HIST_BRANCH_KEYS_H
#define PL_HIST_BRANCH_KEYS_H

#include "util/hist/sort-keys.h"

#define PL_DEFAULT_BRANCH_KEYS "comm,dso_from,symbol_from,symbol_to,cycles"

/* It ends with a key that has no name. */
extern const struct pl_sort_key pl_branch_sort_keys[];

#endif
