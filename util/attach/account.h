/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling the user what became of the samples in JIT code. */
#ifndef PL_ATTACH_ACCOUNT_H
#define PL_ATTACH_ACCOUNT_H

#include "util/machine/timeline.h"

/* Samples, by the status of their own address. */
struct pl_jit_account {
	u64 samples[PL_NR_JIT_STATUSES];
};

void pl_jit_account_add(struct pl_jit_account *total, const struct pl_jit_account *part);
/* All samples, those in native code too. */
u64 pl_jit_account_total(const struct pl_jit_account *account);
u64 pl_jit_account_named(const struct pl_jit_account *account);
u64 pl_jit_account_in_doubt(const struct pl_jit_account *account);
u64 pl_jit_account_unnamed(const struct pl_jit_account *account);

/* "12 JIT samples: 9 named (...), 1 in doubt, 2 unnamed (...)". */
void pl_jit_account_describe(const struct pl_jit_account *account, struct pl_buffer *out);

/* Warns if the kernel dropped records or samples. */
void pl_warn_of_lost_records(const struct pl_timeline *timeline, struct pl_diag *diag);

#endif
