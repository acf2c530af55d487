/* SPDX-License-Identifier: GPL-2.0-only */
/* Callbacks for the kinds of value that the options of several commands take. */
#ifndef PL_CLI_VALUES_H
#define PL_CLI_VALUES_H

#include "util/cli/options.h"

/* These fill a struct pl_names, a struct pl_ranges and a struct pl_patterns. */
int pl_parse_names(void *value, const char *text, bool negated, struct pl_diag *diag);
int pl_parse_ranges(void *value, const char *text, bool negated, struct pl_diag *diag);
int pl_parse_pattern(void *value, const char *text, bool negated, struct pl_diag *diag);
/* A u32 or an int, from 0 to INT32_MAX. */
int pl_parse_count(void *value, const char *text, bool negated, struct pl_diag *diag);
/* A double from 0 to 100. */
int pl_parse_percent(void *value, const char *text, bool negated, struct pl_diag *diag);
/* The string of --field-separator. */
int pl_parse_separator(void *value, const char *text, bool negated, struct pl_diag *diag);

#endif
