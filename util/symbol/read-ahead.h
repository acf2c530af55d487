/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel takes about as long to print /proc/kallsyms as a whole report
 * may take. This reads it on a thread of its own, while the recording is scanned.
 */
#ifndef PL_SYMBOL_READ_AHEAD_H
#define PL_SYMBOL_READ_AHEAD_H

#include "util/symbol/kallsyms.h"

struct pl_read_ahead;

/*
 * Returns NULL, which the other calls accept, if a recording of kernel @release cannot be from
 * this machine, or if there is no second core or no memory to spare.
 */
struct pl_read_ahead *pl_read_ahead_start(const char *release);
/* Waits for the thread, and hands the list over if it could be read. */
bool pl_read_ahead_take(struct pl_read_ahead *ahead, struct pl_kallsyms *kallsyms);
void pl_read_ahead_free(struct pl_read_ahead *ahead);

#endif
