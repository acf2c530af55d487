/* SPDX-License-Identifier: GPL-2.0-only */
/* An ELF file for code that lies in none which objdump could use. */
#ifndef PL_OUTPUT_ANNOTATE_CODE_FILE_H
#define PL_OUTPUT_ANNOTATE_CODE_FILE_H

#include "util/output/annotate/code.h"

/* Writes @code's ->copy, an ELF file that has @bytes at its ->address, and sets its ->path. */
int pl_code_write_file(struct pl_code *code, struct pl_bytes bytes, struct pl_diag *diag);

#endif
