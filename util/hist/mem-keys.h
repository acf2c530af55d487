/* SPDX-License-Identifier: GPL-2.0-only */
/* perf's sort keys for data addresses, data sources and weights. */
#ifndef PL_HIST_MEM_KEYS_H
#define PL_HIST_MEM_KEYS_H

#include "util/hist/sort-keys.h"

#define PL_DEFAULT_MEM_KEYS \
	"local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat,local_p_stage_cyc"

/* They continue the table in sort-keys.c. The last has no name. */
extern const struct pl_sort_key pl_mem_sort_keys[];

/*
 * Checks all keys of a report, as pl_sort_order_check() does. With @mem_mode, the samples must have
 * data sources, but may lack addresses and weights.
 */
int pl_mem_keys_check(const struct pl_sort_order *order, const struct pl_session *session,
		      bool mem_mode, struct pl_diag *diag);

/* The cycles that a sample took, or 0. */
u64 pl_sampled_weight(const struct pl_sampled *sampled);

#endif
