/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel takes about as long to print /proc/kallsyms as a whole report
 * may take. This reads it on a thread of its own, while the recording is scanned.
 */
#ifndef PL_SYMBOL_READ_AHEAD_H
#define PL_SYMBOL_READ_AHEAD_H

#include <pthread.h>

#include "util/symbol/kallsyms.h"

/* All zeroes is one that was never started. */
struct pl_read_ahead {
	/* private */
	bool is_running;
	pthread_t thread;
	struct pl_kallsyms kallsyms;
	int err;
};

/* Does nothing if a recording of kernel @release cannot be from here, or there is one core. */
void pl_read_ahead_start(struct pl_read_ahead *ahead, const char *release);
/* Waits, and hands the list over if it could be read. @ahead may be NULL. */
bool pl_read_ahead_take(struct pl_read_ahead *ahead, struct pl_kallsyms *kallsyms);
void pl_read_ahead_stop(struct pl_read_ahead *ahead);

#endif
