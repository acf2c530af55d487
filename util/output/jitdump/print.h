/* SPDX-License-Identifier: GPL-2.0-only */
/* The views of one jitdump file. */
#ifndef PL_OUTPUT_JITDUMP_PRINT_H
#define PL_OUTPUT_JITDUMP_PRINT_H

#include "util/base/outfile.h"
#include "util/jitdump/findings.h"

/* With line tables if @diag is verbose. */
int pl_jitdump_print_list(const char *path, struct pl_outfile *out, struct pl_diag *diag);
int pl_jitdump_print_stats(const char *path, struct pl_outfile *out, struct pl_diag *diag);
int pl_jitdump_print_map(const char *path, struct pl_outfile *out, struct pl_diag *diag);
/* 1 if the dump fails the check. */
int pl_jitdump_print_check(const char *path, struct pl_outfile *out, struct pl_diag *diag);

/* Private to this folder. */
#define PL_JITDUMP_FLUSH_SIZE (64 << 10)

/* "load"; "unknown" for an id that the format lacks. */
const char *pl_jitdump_record_name(u32 id);
/* Warns of the findings by which a view is short of something, or rests on a guess. */
void pl_jitdump_warn(const char *path, const struct pl_findings *findings, struct pl_diag *diag);

#endif
