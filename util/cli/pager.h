/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Standard output through $PERF_PAGER, $PAGER or less, when it is a terminal. If standard error is
 * one too, it goes the same way, or the first page would push the warnings off the screen.
 */
#ifndef PL_CLI_PAGER_H
#define PL_CLI_PAGER_H

#include <signal.h>
#include <sys/types.h>

#include "util/base/diag.h"

struct pl_pager {
	pid_t pid;	/* 0 if none runs */
	int terminal;
	int messages;	/* standard error, if that goes through the pager too; or -1 */
	sighandler_t on_interrupt, on_broken_pipe;
};

/* Declare it before whatever holds standard output open: the pager waits for the end of it. */
#define PL_SCOPED_PAGER(name) struct pl_pager name __cleanup(pl_pager_stop) = {}

/* Whether output may have colours; ask before the pager starts. */
bool pl_terminal_has_colour(void);
/* For --stdio-color, whose value is a bool. */
int pl_parse_colour(void *value, const char *text, bool negated, struct pl_diag *diag);

/* If no pager can start, output stays as it is. Once the user quits, writes give -EPIPE. */
void pl_pager_start(struct pl_pager *pager);
/* Waits for the user to quit. */
void pl_pager_stop(struct pl_pager *pager);

#endif
