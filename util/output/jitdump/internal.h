/* SPDX-License-Identifier: GPL-2.0-only */
/* What the views of a jitdump share. */
#ifndef PL_OUTPUT_JITDUMP_INTERNAL_H
#define PL_OUTPUT_JITDUMP_INTERNAL_H

#include "util/jitdump/findings.h"
#include "util/output/jitdump/print.h"

/* "load"; "unknown" for an id that the format lacks. */
const char *pl_jitdump_record_name(u32 id);
/* Warns of the findings because of which a view lacks something, or rests on a guess. */
void pl_jitdump_warn(const char *path, const struct pl_findings *findings, struct pl_diag *diag);

#endif
