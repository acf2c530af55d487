/* SPDX-License-Identifier: GPL-2.0-only */
/* What the user is told when a recording ends. */
#ifndef PL_RECORD_SUMMARY_H
#define PL_RECORD_SUMMARY_H

#include "util/record/store.h"
#include "util/record/workload.h"

/* Warns of all that makes the recording less than it could be. */
void pl_record_warn(const struct pl_record_store *store, const struct pl_record_options *options,
		    struct pl_diag *diag);
/* Says so if most of the time that the command took is not in the recording, and where it went. */
void pl_record_note_unseen_time(const struct pl_workload *workload,
				const struct pl_record_options *options, bool samples_kernel,
				struct pl_diag *diag);
/* Says what was written, and how to read it. */
void pl_record_sum_up(const struct pl_record_store *store, const struct pl_record_options *options,
		      struct pl_diag *diag);

#endif
