/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The long options of perf-lite 0.1. A script may have abbreviated any of them, and a new option
 * must not make that ambiguous. These lists never change.
 */
#ifndef PL_CLI_FIRST_FLAGS_H
#define PL_CLI_FIRST_FLAGS_H

/* The list ends with NULL. It is empty for a newer command. */
const char *const *pl_first_flags(const char *command);

#endif
