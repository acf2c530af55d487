/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records of varying size can only be walked one after another, but reading
 * costs more than walking, and all cores can share that.
 */
#ifndef PL_BASE_SWEEP_H
#define PL_BASE_SWEEP_H

#include "util/base/file.h"

/* Walks the records that start before @end. False ends the sweep. */
typedef bool (*pl_step_fn)(void *context, u64 end);

/*
 * Moves @window block by block from @start towards its limit, and calls @step
 * at each: one call at a time and in order, but on any thread. It may stop at
 * any block, even the first, so the caller walks on from there by itself.
 */
void pl_window_sweep(struct pl_window *window, u64 start, pl_step_fn step, void *context);

#endif
