/* SPDX-License-Identifier: GPL-2.0-only */
/* What the command lines of spe, mem and c2c share. */
#ifndef PL_CLI_MEM_H
#define PL_CLI_MEM_H

#include "util/cli/options.h"
#include "util/hist/mem-pass.h"

/* --type and --data, which fill a struct pl_mem_filter. */
extern const struct pl_option pl_mem_filter_options[];

/* For an unsigned int, which gets a bit for each enum pl_op_kind in a list such as "load,store". */
int pl_parse_op_kinds(void *value, const char *text, bool negated, struct pl_diag *diag);

/* Fails unless the first operand of @command is "report", or an abbreviation of it. */
int pl_expect_report(const char *command, int nr_operands, const char **operands,
		     struct pl_diag *diag);

#endif
