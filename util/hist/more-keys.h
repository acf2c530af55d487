/* SPDX-License-Identifier: GPL-2.0-only */
/* perf's less common sort keys, which only report takes. */
#ifndef PL_HIST_MORE_KEYS_H
#define PL_HIST_MORE_KEYS_H

#include "util/hist/sort-keys.h"

/* They continue the tables in sort-keys.c and mem-keys.c. The last has no name. */
extern const struct pl_sort_key pl_more_sort_keys[];

/* The socket of the CPU that took @sampled; or -1. */
int pl_sampled_socket(const struct pl_session *session, const struct pl_sampled *sampled);

#endif
