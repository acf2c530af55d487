/* SPDX-License-Identifier: GPL-2.0-only */
/* The header of a recording that we make: its events, and the machine that it is made on. */
#ifndef PL_RECORD_DESCRIBE_H
#define PL_RECORD_DESCRIBE_H

#include "util/header/header.h"
#include "util/record/counters.h"

/* Fills the zeroed @header with all that is known before the first record. */
int pl_record_describe(struct pl_header *header, const struct pl_record_plan *plan,
		       const struct pl_counters *counters, struct pl_diag *diag);

#endif
