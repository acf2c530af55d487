/* SPDX-License-Identifier: GPL-2.0-only */
/* The views of one jitdump file. */
#ifndef PL_OUTPUT_JITDUMP_PRINT_H
#define PL_OUTPUT_JITDUMP_PRINT_H

#include "util/base/outfile.h"

/* With line tables if @diag is verbose. */
int pl_jitdump_print_list(const char *path, struct pl_outfile *out, struct pl_diag *diag);
int pl_jitdump_print_stats(const char *path, struct pl_outfile *out, struct pl_diag *diag);
int pl_jitdump_print_map(const char *path, struct pl_outfile *out, struct pl_diag *diag);
/* 1 if the dump fails the check. */
int pl_jitdump_print_check(const char *path, struct pl_outfile *out, struct pl_diag *diag);

#endif
